package io.weft.core.message;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;

/**
 * Reads the fixed header of an encoded message, in place. Journals keep messages in this layout, so
 * a change to it needs a new format number.
 *
 * <pre>
 *  0  byte  format: 1
 *  1  byte  body type
 *  2  byte  flags: 1 persistent, 2 has hints
 *  3  byte  priority, 0 to 9
 *  4  int   offset of the body from the start of the message
 *  8  long  timestamp
 * 16  long  expiration, or 0 for never
 * 24  long  delivery time
 * 32  long  the sending session
 * 40  long  the message's number in that session
 * 48        destination      kind byte, string
 *           reply-to         0, or 1 and an address
 *           correlation id   a value: null, a string or bytes
 *           type             a string, which may be null
 *           properties       pairs of a string and a value, up to the body
 *           body             up to the end of the message
 * </pre>
 *
 * <p>Numbers are little-endian and times are milliseconds since 1970. See {@link Encoder} for
 * strings, {@link Values} for values and {@link BodyType} for bodies. The readers here, and {@link
 * MessageView}, take only bytes that have passed {@link #check}.
 */
public final class Envelope {
  /** The size of the fixed header. */
  public static final int SIZE = 48;

  static final int FORMAT = 0;
  static final int BODY_TYPE = 1;
  static final int FLAGS = 2;
  static final int PRIORITY = 3;
  static final int BODY_OFFSET = 4;
  static final int TIMESTAMP = 8;
  static final int EXPIRATION = 16;
  static final int DELIVERY_TIME = 24;
  static final int SESSION = 32;
  static final int SEQUENCE = 40;

  static final byte CURRENT_FORMAT = 1;
  static final byte PERSISTENT = 1;
  static final byte HINTS = 2;

  private static final int HIGHEST_PRIORITY = 9;

  private Envelope() {}

  /** Throws a {@link MalformedException} unless the fixed header is sane. Looks no further. */
  public static void check(byte[] bytes, int offset, int length) {
    require(length >= SIZE, "a length", length);
    require(bytes[offset + FORMAT] == CURRENT_FORMAT, "a format", bytes[offset + FORMAT]);
    int bodyType = bytes[offset + BODY_TYPE] & 0xFF;
    require(bodyType < BodyType.BY_CODE.size(), "a body type", bodyType);
    int flags = bytes[offset + FLAGS] & 0xFF;
    require((flags & ~(PERSISTENT | HINTS)) == 0, "flags", flags);
    int priority = priority(bytes, offset);
    require(priority <= HIGHEST_PRIORITY, "a priority", priority);
    int body = bodyOffset(bytes, offset);
    require(body >= SIZE && body <= length, "a body offset", body);
  }

  private static void require(boolean holds, String field, int value) {
    if (!holds) {
      throw new MalformedException("a message with " + field + " of " + value);
    }
  }

  public static BodyType bodyType(byte[] bytes, int offset) {
    return BodyType.BY_CODE.get(bytes[offset + BODY_TYPE]);
  }

  /** Where the body starts, counted from the start of the message. */
  public static int bodyOffset(byte[] bytes, int offset) {
    return Bytes.getInt(bytes, offset + BODY_OFFSET);
  }

  public static boolean isPersistent(byte[] bytes, int offset) {
    return (bytes[offset + FLAGS] & PERSISTENT) != 0;
  }

  /** Whether the node must look for a group id, a duplicate id or a last-value name. */
  public static boolean hasHints(byte[] bytes, int offset) {
    return (bytes[offset + FLAGS] & HINTS) != 0;
  }

  /** Sets the hints flag of a message at offset 0 of its array. See {@link #hasHints}. */
  public static void showHints(byte[] message) {
    message[FLAGS] |= HINTS;
  }

  /** Replaces the times of a message at offset 0 of its array. It is then not delayed. */
  public static void setTimes(byte[] message, long timestamp, long expiration) {
    Bytes.putLong(message, TIMESTAMP, timestamp);
    Bytes.putLong(message, DELIVERY_TIME, timestamp);
    Bytes.putLong(message, EXPIRATION, expiration);
  }

  /** Replaces the first part of the id of a message at offset 0 of its array. */
  public static void setSession(byte[] message, long session) {
    Bytes.putLong(message, SESSION, session);
  }

  public static int priority(byte[] bytes, int offset) {
    return bytes[offset + PRIORITY] & 0xFF;
  }

  public static long timestamp(byte[] bytes, int offset) {
    return Bytes.getLong(bytes, offset + TIMESTAMP);
  }

  public static long expiration(byte[] bytes, int offset) {
    return Bytes.getLong(bytes, offset + EXPIRATION);
  }

  public static long deliveryTime(byte[] bytes, int offset) {
    return Bytes.getLong(bytes, offset + DELIVERY_TIME);
  }

  public static long session(byte[] bytes, int offset) {
    return Bytes.getLong(bytes, offset + SESSION);
  }

  public static long sequence(byte[] bytes, int offset) {
    return Bytes.getLong(bytes, offset + SEQUENCE);
  }

  /** The JMSMessageID of a session's message. */
  public static String messageId(long session, long sequence) {
    return appendMessageId(new StringBuilder(40), session, sequence).toString();
  }

  static StringBuilder appendMessageId(StringBuilder text, long session, long sequence) {
    text.append("ID:");
    for (int shift = Long.SIZE - 4; shift >= 0; shift -= 4) {
      text.append(Character.forDigit((int) (session >>> shift) & 0xF, 16));
    }
    return text.append('-').append(sequence);
  }
}

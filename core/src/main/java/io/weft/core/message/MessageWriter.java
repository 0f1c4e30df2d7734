package io.weft.core.message;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Appends one message to an encoder, in the layout that {@link Envelope} draws. Set header fields
 * and add properties in any order, then call {@link #body}. By default a message is non-persistent,
 * has priority 4, and has 0 for its times and numbers. Not thread-safe.
 */
public final class MessageWriter {
  private static final byte DEFAULT_PRIORITY = 4;

  private final Encoder out;
  private final int start;

  /** Starts a message with no reply-to, correlation id or type. */
  public MessageWriter(Encoder out, BodyType bodyType, Address destination) {
    this(out, bodyType, destination, null, null, null);
  }

  /**
   * Starts a message.
   *
   * @param correlationId a string or bytes
   */
  public MessageWriter(
      Encoder out,
      BodyType bodyType,
      Address destination,
      @Nullable Address replyTo,
      @Nullable Object correlationId,
      @Nullable String type) {
    this.out = out;
    start = out.reserve(Envelope.SIZE);
    byte[] bytes = out.array();
    for (int field = 0; field < Envelope.SIZE; field += Long.BYTES) {
      Bytes.putLong(bytes, start + field, 0);
    }
    bytes[start + Envelope.FORMAT] = Envelope.CURRENT_FORMAT;
    bytes[start + Envelope.BODY_TYPE] = bodyType.code;
    bytes[start + Envelope.PRIORITY] = DEFAULT_PRIORITY;
    destination.write(out);
    out.putBoolean(replyTo != null);
    if (replyTo != null) {
      replyTo.write(out);
    }
    Values.write(out, correlationId);
    out.putString(type);
  }

  /** Starts a message by copying its {@link #blank}, which is quicker. */
  public MessageWriter(Encoder out, BodyType bodyType, byte[] blank) {
    this.out = out;
    start = out.size();
    out.putRaw(blank, 0, blank.length).array()[start + Envelope.BODY_TYPE] = bodyType.code;
  }

  /**
   * The encoded prefix of every message to a destination that has no reply-to, correlation id or
   * type.
   */
  public static byte[] blank(Address destination) {
    return new MessageWriter(new Encoder(2 * Envelope.SIZE), BodyType.NONE, destination)
        .out.toArray();
  }

  public MessageWriter persistent(boolean persistent) {
    byte[] bytes = out.array();
    int others = bytes[start + Envelope.FLAGS] & ~Envelope.PERSISTENT;
    bytes[start + Envelope.FLAGS] = (byte) (persistent ? others | Envelope.PERSISTENT : others);
    return this;
  }

  public MessageWriter priority(int priority) {
    out.array()[start + Envelope.PRIORITY] = (byte) priority;
    return this;
  }

  public MessageWriter timestamp(long timestamp) {
    return put(Envelope.TIMESTAMP, timestamp);
  }

  public MessageWriter expiration(long expiration) {
    return put(Envelope.EXPIRATION, expiration);
  }

  public MessageWriter deliveryTime(long deliveryTime) {
    return put(Envelope.DELIVERY_TIME, deliveryTime);
  }

  public MessageWriter id(long session, long sequence) {
    return put(Envelope.SESSION, session).put(Envelope.SEQUENCE, sequence);
  }

  /** Adds a property whose name has not been added before. */
  public MessageWriter property(String name, @Nullable Object value) {
    Values.write(out.putString(name), value);
    if (PropertyNames.isHint(name)) {
      out.array()[start + Envelope.FLAGS] |= Envelope.HINTS;
    }
    return this;
  }

  /** Ends the properties. What is appended to the encoder from here on is the body. */
  public Encoder body() {
    Bytes.putInt(out.array(), start + Envelope.BODY_OFFSET, out.size() - start);
    return out;
  }

  private MessageWriter put(int field, long value) {
    Bytes.putLong(out.array(), start + field, value);
    return this;
  }
}

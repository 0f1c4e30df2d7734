package io.weft.node.store;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;

/**
 * All that a queue keeps of a message whose bytes are only in the journal. One object is filled
 * again for each message, by one thread at a time.
 *
 * <pre>
 * priority and flags (1) | timestamp (8) | if flagged: expiration (8), delivery time (8), group (8),
 *                                                      sender (8)
 * </pre>
 */
public final class MessageOutline {
  private static final int PRIORITY = 0x0F;
  private static final int EXPIRES = 0x10;
  private static final int DELAYED = 0x20;
  private static final int GROUPED = 0x40;
  private static final int STAMPED = 0x80;

  private final MessageView view = new MessageView();
  private int length;
  private int priority;
  private long timestamp;
  private long expiration;
  private long deliveryTime;
  private long group;
  private long sender;

  MessageOutline() {}

  /**
   * Hashes a group's id or a user's name by FNV-1a, and never to 0. Two with one hash would only
   * share their consumer, or their count of stored bytes. Indexes hold these hashes, so the
   * function must not change.
   */
  public static long hash(String id) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < id.length(); i++) {
      hash = (hash ^ id.charAt(i)) * 0x100000001b3L;
    }
    return hash == 0 ? 1 : hash;
  }

  /** Takes the outline of a message, of which the array need hold only the first bytes. */
  void takeFrom(byte[] bytes, int offset, int available, int wholeLength) {
    if (available < Math.min(Envelope.SIZE, wholeLength)) {
      throw new MalformedException("only a part of a message's header");
    }
    Envelope.check(bytes, offset, wholeLength);
    length = wholeLength;
    priority = Envelope.priority(bytes, offset);
    timestamp = Envelope.timestamp(bytes, offset);
    expiration = Envelope.expiration(bytes, offset);
    deliveryTime = Delays.deliveryTime(bytes, offset);
    if (available < Envelope.bodyOffset(bytes, offset)) {
      throw new MalformedException("only a part of a message's properties");
    }
    view.wrap(bytes, offset, available);
    group = Envelope.hasHints(bytes, offset) ? hashOf(view, PropertyNames.GROUP_ID) : 0;
    sender = hashOf(view, PropertyNames.USER_ID);
  }

  /** The {@link #hash} of a property, or 0 if the message has no such string. */
  public static long hashOf(MessageView message, String property) {
    return message.property(property) instanceof String text ? hash(text) : 0;
  }

  void write(Encoder out) {
    out.putByte(
        priority
            | (expiration == 0 ? 0 : EXPIRES)
            | (deliveryTime == 0 ? 0 : DELAYED)
            | (group == 0 ? 0 : GROUPED)
            | (sender == 0 ? 0 : STAMPED));
    out.putLong(timestamp);
    putUnlessZero(expiration, out);
    putUnlessZero(deliveryTime, out);
    putUnlessZero(group, out);
    putUnlessZero(sender, out);
  }

  private static void putUnlessZero(long value, Encoder out) {
    if (value != 0) {
      out.putLong(value);
    }
  }

  void read(Decoder in, int wholeLength) {
    int flags = in.getByte();
    length = wholeLength;
    priority = flags & PRIORITY;
    timestamp = in.getLong();
    expiration = (flags & EXPIRES) == 0 ? 0 : in.getLong();
    deliveryTime = (flags & DELAYED) == 0 ? 0 : in.getLong();
    group = (flags & GROUPED) == 0 ? 0 : in.getLong();
    sender = (flags & STAMPED) == 0 ? 0 : in.getLong();
  }

  /** The length of the whole message. */
  public int length() {
    return length;
  }

  public int priority() {
    return priority;
  }

  public long timestamp() {
    return timestamp;
  }

  /** When it expires, or 0 for never. */
  public long expiration() {
    return expiration;
  }

  /** The time that it must wait for, or 0. */
  public long deliveryTime() {
    return deliveryTime;
  }

  /** The hash of its group, or 0. */
  public long group() {
    return group;
  }

  /** The hash of its {@code JMSXUserID}, or 0. */
  public long sender() {
    return sender;
  }
}

package io.weft.node.turn;

import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import java.nio.ByteBuffer;

/**
 * Where queues and topic logs hand over what is for one client connection. It takes whatever it is
 * given, so ask {@link #hasRoom} first. For the node's thread.
 */
public interface DeliverySink {
  /** A topic's log, as far as a sink needs it. */
  interface LogSource {
    /** Copies the log's bytes from a position on. */
    void read(long position, byte[] target, int offset, int length);
  }

  /** Whether there is room for a delivery. If not, {@code retry} is run once there is. */
  boolean hasRoom(DeferredTask retry);

  /** Like {@link #hasRoom}, for a large message. */
  boolean hasRoomForLargeMessage(DeferredTask retry);

  /** Whether a message of this length must go by {@link #deliverLarge}. */
  boolean isLarge(int length);

  /** Whether so many clients read slowly that each should be given little at a time. */
  boolean isShort();

  /**
   * Copies a queue's message for a consumer.
   *
   * @param epoch how often the consumer has given back what it had fetched ahead
   * @param delivery the number by which the consumer settles the message
   * @param id the message's id in its queue
   * @param count its JMSXDeliveryCount
   */
  void deliver(
      int consumer, int epoch, long delivery, long id, int count, byte[] message, int length);

  /** Like {@link #deliver}, but reads the message in place until {@code onSent} has run. */
  void deliverLarge(
      int consumer,
      int epoch,
      long delivery,
      long id,
      int count,
      ByteBuffer message,
      Runnable onSent);

  /** Tells a plain subscriber the log's head, and copies it some of the log, or none. */
  void pushLog(int consumer, long head, long position, int length, LogSource source);

  /**
   * Whether the client knows {@link #pushNotice}, and keys for the records in multicast notices.
   */
  boolean takesNoticeRecords();

  /** Tells a plain subscriber the log's head, and copies it the bytes just before that, unasked. */
  void pushNotice(int consumer, long head, int length, LogSource source);

  /** Says that what has been pushed is part of a long run, which a link may carry another way. */
  void markLarge();

  /**
   * Tells a consumer its destination's policy, unless the client is too old to know such a
   * notification.
   */
  void tellPolicy(int consumer, RedeliveryPolicy policy);

  /** Sends a reply that answers no call. */
  void tell(Reply notification);
}

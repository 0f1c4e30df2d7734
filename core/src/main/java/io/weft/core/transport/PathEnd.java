package io.weft.core.transport;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A client's end of a direct path: its memory, and a way to wake the other end. It rings the bell
 * of the link through which it was joined. Only the thread that is using that link may call.
 */
public interface PathEnd extends AutoCloseable {
  /** Which end. The consumer joins first. */
  enum Role {
    CONSUMER,
    PRODUCER
  }

  /** The consumer has it only after {@link #open}. */
  ByteBuffer ring();

  ByteBuffer receipts();

  /** Completes the consumer's end, once the producer has joined. */
  void open() throws IOException;

  void wakePeer();

  /**
   * Whether the other end has closed or died. Call it at each poll, since it also clears the
   * doorbell, or moves the bytes of a path between hosts.
   */
  boolean isPeerGone();

  /** As {@link Link#arm} and {@link Link#disarm}, for an end that has links of its own. */
  default void setArmed(boolean isArmed) {}

  /** The memory must not be touched afterwards. */
  @Override
  void close();
}

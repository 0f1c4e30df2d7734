package io.weft.node.store;

import io.weft.core.message.Envelope;

/** Reads a message's delayed delivery time. */
public final class Delays {
  private Delays() {}

  /**
   * The time that a message must wait for, or 0. One without a delay never waits, even if its
   * sender's clock is ahead of the node's.
   */
  public static long deliveryTime(byte[] bytes, int offset) {
    long time = Envelope.deliveryTime(bytes, offset);
    return time > Envelope.timestamp(bytes, offset) ? time : 0;
  }
}

package io.weft.node.queue;

import io.weft.core.message.Envelope;

/** Reads a message's delayed delivery time. */
public final class Delays {
  private Delays() {}

  /**
   * The time that a message must wait for, or 0. One without a delay never waits, even if its
   * sender's clock is ahead of the node's.
   */
  public static long deliveryTime(byte[] message) {
    long time = Envelope.deliveryTime(message, 0);
    return time > Envelope.timestamp(message, 0) ? time : 0;
  }
}

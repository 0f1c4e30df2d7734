package io.weft.jms.engine;

import io.weft.core.message.Envelope;

/** One message on its way to the application. */
public final class Delivery {
  final byte[] message;
  final long number;
  final int count;

  /** When it arrived or is due, on a scale that its inbox chooses. */
  final long time;

  Delivery(byte[] message, long number, int count, long time) {
    this.message = message;
    this.number = number;
    this.count = count;
    this.time = time;
  }

  /** Never changed, so any number of message objects can share it. */
  public byte[] message() {
    return message;
  }

  /** The JMSXDeliveryCount. */
  public int count() {
    return count;
  }

  public boolean isPersistent() {
    return Envelope.isPersistent(message, 0);
  }
}

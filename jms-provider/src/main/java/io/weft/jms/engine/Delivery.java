package io.weft.jms.engine;

import io.weft.core.message.Envelope;

/** One message on its way to the application. */
public final class Delivery {
  static final byte[] NOTHING = {};

  /** How much of it is here. Only a queue's can be anything but whole. */
  enum State {
    WHOLE,
    ARRIVING,
    /** The client had no memory for it, and ignores its bytes. */
    REFUSED
  }

  byte[] message;
  State state = State.WHOLE;

  /** The length of its message, even before that is here. */
  int length;

  final long number;
  final int count;

  /** The node's id for it in its queue. */
  final long id;

  long missed;
  boolean announced;

  /** When it arrived or is due, on a scale that its inbox chooses. */
  long time;

  Delivery(byte[] message, long number, long id, int count, long time) {
    this.id = id;
    this.message = message;
    length = message.length;
    this.number = number;
    this.count = count;
    this.time = time;
  }

  /** Its next delivery, which tells of the same gap. */
  Delivery again(long due) {
    Delivery next = new Delivery(message, number, id, count + 1, due);
    next.missed = missed;
    return next;
  }

  boolean isArriving() {
    return state == State.ARRIVING;
  }

  /** Never changed, so any number of message objects can share it. */
  public byte[] message() {
    return message;
  }

  /** The JMSXDeliveryCount. */
  public int count() {
    return count;
  }

  /**
   * How many messages a subscriber missed just before this one: 0 for none, -1 if it is not known.
   */
  public long missed() {
    return missed;
  }

  /** Whether the node is being told that the application sees it. */
  public boolean isAnnounced() {
    return announced;
  }

  public boolean isPersistent() {
    return Envelope.isPersistent(message, 0);
  }
}

package io.weft.jms.engine;

import io.weft.core.message.Envelope;

/** A received message, still encoded, with its delivery number and count. */
public final class Delivery {
  static final byte[] NOTHING = {};

  /** How much of the message has arrived. A plain subscriber's deliveries are always whole. */
  enum State {
    WHOLE,
    ARRIVING,
    /** The client had no memory for it, and ignores its bytes. */
    REFUSED
  }

  byte[] message;
  State state = State.WHOLE;

  /** The message's length, known even before its bytes have arrived. */
  int length;

  final long number;
  final int count;

  /** The node's id for the message in its queue. */
  final long id;

  long missed;
  boolean announced;

  /** When the message arrived or is due, in a unit that its inbox chooses. */
  long time;

  Delivery(byte[] message, long number, long id, int count, long time) {
    this.id = id;
    this.message = message;
    length = message.length;
    this.number = number;
    this.count = count;
    this.time = time;
  }

  /** Returns the redelivery of this message, which reports the same count of missed messages. */
  Delivery again(long due) {
    Delivery next = new Delivery(message, number, id, count + 1, due);
    next.missed = missed;
    return next;
  }

  boolean isArriving() {
    return state == State.ARRIVING;
  }

  /** The encoded message. It is never changed, so any number of message objects can share it. */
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

  /**
   * Whether a {@code Seen} request has been written, to tell the node that the application gets
   * this message.
   */
  public boolean isAnnounced() {
    return announced;
  }

  public boolean isPersistent() {
    return Envelope.isPersistent(message, 0);
  }
}

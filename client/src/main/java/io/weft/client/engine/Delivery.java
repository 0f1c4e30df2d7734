package io.weft.client.engine;

import io.weft.client.Acknowledger;
import io.weft.client.IncomingMessage;
import io.weft.core.message.Envelope;
import org.jspecify.annotations.Nullable;

/** A received message, still encoded, with its delivery number and count. */
public final class Delivery implements IncomingMessage {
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

  /** Whether it came by a direct path, and so took none of the credit that the node has. */
  boolean isDirect;

  private @Nullable Acknowledger acknowledger;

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

  @Override
  public byte[] message() {
    return message;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public long missed() {
    return missed;
  }

  @Override
  public @Nullable Acknowledger acknowledger() {
    return acknowledger;
  }

  public void setAcknowledger(Acknowledger value) {
    acknowledger = value;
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

package io.weft.it.simulation;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.message.BodyType;
import io.weft.core.message.Envelope;
import io.weft.core.message.MessageWriter;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A message as its producer knows it. Its number, which rises over the whole run, is in its body.
 *
 * @param run the incarnation of the broker in {@code partition} that it was first sent to
 * @param delay in milliseconds from {@code time}
 * @param timeToLive likewise, or 0 if it never expires
 */
record Sent(
    int number,
    Work work,
    long session,
    Address to,
    boolean persistent,
    int size,
    int partition,
    long run,
    long time,
    int delay,
    int timeToLive,
    int priority) {
  /** Messages whose order JMS promises: one session's, of one delivery mode and priority. */
  record Series(long session, boolean persistent, int priority) {}

  Series series() {
    return new Series(session, persistent, priority);
  }

  boolean expires() {
    return timeToLive > 0;
  }

  boolean hasExpired(long now) {
    return expires() && now >= time + timeToLive;
  }

  void encode(Encoder out, long sequence) {
    new MessageWriter(out, BodyType.BYTES, to)
        .persistent(persistent)
        .priority(priority)
        .timestamp(time)
        .expiration(expires() ? time + timeToLive : 0)
        .deliveryTime(time + delay)
        .id(session, sequence)
        .body()
        .putInt(number)
        .putRaw(filling(), 0, size);
  }

  static int numberOf(byte[] message) {
    return Bytes.getInt(message, Envelope.bodyOffset(message, 0));
  }

  boolean isIntactIn(byte[] message) {
    int start = Envelope.bodyOffset(message, 0) + Integer.BYTES;
    return Arrays.equals(message, start, message.length, filling(), 0, size);
  }

  private byte[] filling() {
    byte[] bytes = new byte[size];
    new SplittableRandom(number).nextBytes(bytes);
    return bytes;
  }

  @Override
  public String toString() {
    return (persistent ? "persistent" : "non-persistent")
        + " message "
        + number
        + " to "
        + to.name()
        + " of "
        + work;
  }
}

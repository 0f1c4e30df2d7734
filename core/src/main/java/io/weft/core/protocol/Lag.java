package io.weft.core.protocol;

import io.weft.core.message.Address;

/**
 * How far a plain subscriber is behind, by the position that it last reported.
 *
 * @param subscriber the subscriber's id within this run of the node
 * @param own whether it belongs to the connection that asked
 * @param behind whether the lag is more than late reports can explain
 * @param millis the age of the oldest message that it has not read
 * @param spilled the bytes that are kept for it outside the ring
 */
public record Lag(
    long subscriber,
    Address topic,
    String clientId,
    String transport,
    boolean own,
    boolean behind,
    long messages,
    long bytes,
    long millis,
    long spilled) {
  /** Adds the messages that wait for the subscriber outside the log. */
  public Lag plus(long moreMessages, long moreBytes, long theirMillis) {
    return new Lag(
        subscriber,
        topic,
        clientId,
        transport,
        own,
        behind,
        messages + moreMessages,
        bytes + moreBytes,
        Math.max(millis, theirMillis),
        spilled);
  }
}

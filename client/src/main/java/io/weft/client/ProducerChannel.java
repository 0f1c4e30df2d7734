package io.weft.client;

import io.weft.core.message.Address;
import org.jspecify.annotations.Nullable;

/** Sends messages for one producer. The node does not know of it, so opening one is free. */
public interface ProducerChannel {
  /**
   * What a producer asks for one message. Times are in milliseconds.
   *
   * @param roughTime whether the messages of a burst may share one reading of the clock
   */
  record SendOptions(
      boolean persistent, int priority, long timeToLive, long delay, boolean roughTime) {}

  /** Hears the outcome of an asynchronous send. A session's are called in order, on one thread. */
  interface SendListener {
    /** {@code failure} is null if the node has the message. */
    void onOutcome(@Nullable ClientException failure);
  }

  /**
   * Waits for producer credit, and sends. Without a listener, it also waits until the node has
   * confirmed a persistent message that is in no transaction.
   */
  void send(
      Address to, OutgoingMessage message, SendOptions options, @Nullable SendListener listener)
      throws ClientException;

  /** Waits for the session's send listeners, and ends a send that is waiting for credit. */
  void close() throws ClientException;

  boolean isClosed();
}

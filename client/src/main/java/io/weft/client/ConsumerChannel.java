package io.weft.client;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Receives the messages of one queue, topic or named subscription. */
public interface ConsumerChannel {
  /** A timeout that waits only for the node to say what it has. */
  long NO_WAIT = -1;

  /**
   * Returns the next message; null if none comes in time, or the channel is closed meanwhile.
   *
   * @param timeoutMillis 0 waits for ever
   */
  @Nullable IncomingMessage receive(long timeoutMillis) throws ClientException;

  /** Reads something of a message. It may run the application's code, since no lock is held. */
  interface Inspector<T, E extends Exception> {
    @Nullable T inspect(IncomingMessage message) throws E;
  }

  /**
   * Like {@link #receive}, but returns what an inspector makes of the message. If that throws, the
   * message stays for the next receive.
   */
  <T, E extends Exception> @Nullable T receiveInspected(
      long timeoutMillis, Inspector<T, E> inspector) throws ClientException, E;

  /** Has the session's thread pass each message to a listener, or with null stops that. */
  void setListener(@Nullable Consumer<IncomingMessage> listener) throws ClientException;

  /** Turns this channel into the source of a connection consumer. */
  Loader toLoader();

  /** Waits for its listener, unless a listener of the session is the caller. */
  void close();

  boolean isClosed();

  /** Moves a consumer's messages into other sessions of its connection. For one thread. */
  interface Loader {
    /** Waits until a message has come. False once the consumer is closed or has failed. */
    boolean awaitMessage();

    /** Loads up to so many of the messages that are here now, which may be none. */
    void load(SessionChannel target, int most) throws ClientException;

    /** Logs why a session could not run, takes back what it was given, and waits a second. */
    void backOff(@Nullable SessionChannel target, Exception cause);
  }
}

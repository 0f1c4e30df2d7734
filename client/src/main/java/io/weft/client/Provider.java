package io.weft.client;

import io.weft.core.message.Address;
import io.weft.core.protocol.Lag;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a node, which outlasts the loss of a link. It is the root of all that the
 * Jakarta Messaging classes use of a client. Any thread may call.
 */
public interface Provider {
  /** How long closing waits for a node that shows no sign of life, or for a thread. */
  long PATIENCE_MILLIS = 3000;

  Settings settings();

  ConnectionCounters counters();

  /**
   * Throws if the node is of a release that does not know other brokers' idioms. {@code what} names
   * the idiom in the error.
   */
  void requireIdioms(String what) throws ClientException;

  @Nullable String clientId();

  /** Allowed only once, and before any session is opened or deliveries are started or stopped. */
  void setClientId(@Nullable String id) throws ClientException;

  SessionChannel openSession(AckMode mode) throws ClientException;

  void createTemporary(Address address) throws ClientException;

  void deleteTemporary(Address address) throws ClientException;

  /** Deletes a durable subscription. */
  void unsubscribe(String name) throws ClientException;

  /** Lets messages be handed to the application. */
  void start() throws ClientException;

  /** Stops that, and waits for the listeners that are running. */
  void stop() throws ClientException;

  /**
   * Sets who is told that the connection has failed, or a consumer that has a listener. With null,
   * the log is.
   */
  void setFailureListener(@Nullable Consumer<ClientException> listener);

  /** Asks the node how far subscribers are behind. After so long, returns its last answer. */
  List<Lag> lags(long timeoutMillis);

  /**
   * Fails the connection if it lacks a link that it needs, which ends every wait for one. True if
   * it did.
   */
  boolean failIfDown(String reason);

  /**
   * Turns a provider that has not been used into a source of providers that take turns on its link.
   */
  Lender toLender();

  /**
   * Closes the sessions and the connection. It throws, having closed them, if the node may lack
   * sends that nobody has been told of.
   */
  void close() throws ClientException;

  boolean isClosed();

  /** Sets what the thread that closes runs, once, when it has given up the link. */
  void afterClose(Runnable action);

  /** Lends one link to one provider after another, for a pool. */
  interface Lender {
    /** Whether the link is up, and nothing remains of the last borrower. */
    boolean canLend();

    /** Returns a new provider, whose {@link Provider#close} leaves the link open. */
    Provider lend();

    void close();
  }
}

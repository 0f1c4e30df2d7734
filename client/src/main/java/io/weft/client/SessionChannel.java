package io.weft.client;

import io.weft.core.message.Address;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One session of a {@link Provider}. One thread uses it, and any may close it. */
public interface SessionChannel {
  /** In a global transaction it is {@link AckMode#TRANSACTED}, whatever it is outside one. */
  AckMode mode();

  ProducerChannel openProducer();

  /** Throws unless the node has a destination, and lets this connection send to it. */
  void checkCanSend(Address address) throws ClientException;

  /** Opens a consumer of a queue. An empty selector selects everything. */
  ConsumerChannel consume(Address queue, String selector) throws ClientException;

  /** Opens a plain subscriber. */
  ConsumerChannel subscribe(Address topic, @Nullable MessageSelector selector, boolean noLocal)
      throws ClientException;

  /** Opens a consumer of a durable or shared subscription, which is made if need be. */
  ConsumerChannel join(String name, SubscriptionSpec spec) throws ClientException;

  BrowserChannel browse(Address queue, String selector) throws ClientException;

  TransactionChannel transactions();

  /** Acknowledges all that the session has delivered. */
  void acknowledge() throws ClientException;

  /** Has all that is unacknowledged delivered again. */
  void recover() throws ClientException;

  /** Sets the listener for what a {@link ConsumerChannel.Loader} puts into this session. */
  void setListener(@Nullable Consumer<IncomingMessage> listener);

  /** Passes the loaded messages to that listener, on the calling thread. */
  void runLoaded();

  /** Throws inside one of the session's own listeners, where closing would wait for itself. */
  void checkMayClose() throws ClientException;

  void close() throws ClientException;

  boolean isClosed();
}

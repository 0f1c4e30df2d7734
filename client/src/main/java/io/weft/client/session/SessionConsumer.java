package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.IncomingMessage;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Implements one consumer's {@code receive}: takes the next message from its inboxes, waiting if
 * need be, and acknowledges it in the automatic modes. It also sets the consumer's listener. Each
 * method takes the lock.
 */
final class SessionConsumer implements ConsumerChannel {
  private final SessionState session;
  private final EngineDriver driver;
  private final ConsumerState state;
  private final InboxGroup inboxes;
  private final ListenerDispatcher listeners;
  private final ReceiveWait receiveWait;
  private final BiFunction<ConsumerState, ReceiveWait, Loader> loaders;

  SessionConsumer(
      SessionState session,
      InboxGroup inboxes,
      ListenerDispatcher listeners,
      BiFunction<ConsumerState, ReceiveWait, Loader> loaders) {
    this.session = session;
    this.inboxes = inboxes;
    this.listeners = listeners;
    this.loaders = loaders;
    driver = session.driver;
    state = new ConsumerState(session, inboxes);
    receiveWait =
        new ReceiveWait(
            driver,
            inboxes,
            session::isRunning,
            () -> state.closed || session.isClosing() || session.guard.aborted() != null);
  }

  private void checkOpen() throws ClientException {
    session.checkOpen();
    if (state.closed) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "The consumer is closed");
    }
  }

  @Override
  public void setListener(@Nullable Consumer<IncomingMessage> listener) throws ClientException {
    driver.lock();
    try {
      checkOpen();
      state.listener = listener;
      inboxes.setListening(listener != null);
      if (listener == null) {
        inboxes.returnPrefetched();
      } else {
        listeners.start(state);
      }
      driver.signal();
    } finally {
      driver.unlock();
    }
  }

  @Override
  public @Nullable IncomingMessage receive(long timeoutMillis) throws ClientException {
    driver.lock();
    try {
      beginReceive();
      boolean automatic =
          session.mode.isAutomatic() && session.unacked.isEmpty() && state.rate == null;
      Delivery delivery = automatic && session.isRunning() ? inboxes.takeAndAcknowledge() : null;
      if (delivery != null) {
        driver.flushLazily();
        return session.present(delivery, session.unacked.noAcknowledger());
      }
      delivery = await(timeoutMillis);
      return delivery == null ? null : handOver(delivery);
    } finally {
      driver.unlock();
    }
  }

  private void beginReceive() throws ClientException {
    checkOpen();
    session.guard.checkNotAborted();
    if (state.listener != null) {
      throw new ClientException(
          ErrorCode.ILLEGAL_STATE, "A consumer that has a listener cannot also receive");
    }
    inboxes.beginReceive();
  }

  private @Nullable Delivery await(long timeoutMillis) throws ClientException {
    receiveWait.awaitTurn(state.rate);
    Delivery delivery = receiveWait.next(timeoutMillis);
    session.guard.checkNotAborted();
    return delivery;
  }

  private Delivery handOver(Delivery delivery) {
    inboxes.source().onReturning(delivery);
    state.take(delivery);
    if (session.mode.isAutomatic()) {
      session.unacked.acknowledgeAutomatically();
    } else {
      driver.flushLazily();
    }
    return delivery;
  }

  @Override
  public <T, E extends Exception> @Nullable T receiveInspected(
      long timeoutMillis, Inspector<T, E> inspector) throws ClientException, E {
    driver.lock();
    try {
      do {
        beginReceive();
        Delivery delivery = await(timeoutMillis);
        if (delivery == null) {
          return null;
        }
        T result = inspectWithoutLock(delivery, inspector);
        if (receiveWait.peek() == delivery) {
          handOver(delivery);
          return result;
        }
        session.guard.checkNotAborted();
      } while (!receiveWait.hasEnded());
      return null;
    } finally {
      driver.unlock();
    }
  }

  private <T, E extends Exception> @Nullable T inspectWithoutLock(
      Delivery delivery, Inspector<T, E> inspector) throws E {
    Inbox inbox = inboxes.source();
    if (inbox.announce(delivery)) {
      driver.flush();
    }
    inbox.pin(true);
    driver.unlock();
    try {
      return inspector.inspect(delivery);
    } finally {
      driver.lock();
      inbox.pin(false);
    }
  }

  @Override
  public Loader toLoader() {
    return loaders.apply(state, receiveWait);
  }

  @Override
  public void close() {
    driver.lock();
    try {
      if (session.isClosed()) {
        return;
      }
      if (!listeners.isInside()) {
        state.listener = null;
        driver.awaitListeners(() -> !listeners.isServing(state));
      }
      state.closed = true;
      session.inboxes.remove(inboxes);
      BooleanSupplier detached = inboxes.close();
      driver.signal();
      driver.awaitBriefly(detached);
    } finally {
      driver.unlock();
    }
  }

  @Override
  public boolean isClosed() {
    return state.closed;
  }
}

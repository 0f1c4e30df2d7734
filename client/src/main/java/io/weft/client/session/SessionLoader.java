package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.SessionChannel;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Loads one consumer's messages into a server's sessions. Each method takes the lock. */
final class SessionLoader implements ConsumerChannel.Loader {
  private static final long RETRY_MILLIS = 1000;

  private final SessionState home;
  private final EngineDriver driver;
  private final InboxGroup inboxes;
  private final @Nullable RateLimit rate;
  private final ReceiveWait receiveWait;
  private final Function<SessionChannel, ListenerDispatcher> listenersOf;
  private final Consumer<Failure> report;

  SessionLoader(
      SessionState home,
      ConsumerState source,
      ReceiveWait receiveWait,
      Function<SessionChannel, ListenerDispatcher> listenersOf,
      Consumer<Failure> report) {
    this.home = home;
    inboxes = source.inboxes;
    rate = source.rate;
    this.receiveWait = receiveWait;
    this.listenersOf = listenersOf;
    this.report = report;
    driver = home.driver;
  }

  @Override
  public boolean awaitMessage() {
    Failure failure;
    driver.lock();
    try {
      inboxes.setListening(true);
      receiveWait.awaitTurn(rate);
      return receiveWait.next(0) != null;
    } catch (ClientException e) {
      driver.engines().onIntercepted(e);
      failure = inboxes.failure();
    } finally {
      driver.unlock();
    }
    if (failure != null) {
      report.accept(new Failure(null, failure.reason(), failure.toException()));
    }
    return false;
  }

  @Override
  public void load(SessionChannel target, int most) throws ClientException {
    driver.lock();
    try {
      if (target.isClosed()) {
        throw new ClientException(ErrorCode.ILLEGAL_STATE, "The session is closed");
      }
      for (int count = 0; count < most && home.isRunning(); count++) {
        Delivery delivery = inboxes.peek();
        if (delivery == null || (rate != null && rate.isReached())) {
          break;
        }
        if (rate != null) {
          rate.count();
        }
        listenersOf.apply(target).load(inboxes.source(), delivery);
        inboxes.pass();
      }
      driver.flushLazily();
    } finally {
      driver.unlock();
    }
  }

  @Override
  public void backOff(@Nullable SessionChannel target, Exception cause) {
    driver.lock();
    try {
      if (!home.isClosing()) {
        Engine.LOG.log(
            Level.WARNING, "A server session pool failed; trying again in a second", cause);
      }
      if (target != null) {
        listenersOf.apply(target).unload();
      }
      driver.awaitUninterruptibly(home::isClosing, driver.deadline(RETRY_MILLIS));
    } finally {
      driver.unlock();
    }
  }
}

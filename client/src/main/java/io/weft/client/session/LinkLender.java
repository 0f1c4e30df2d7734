package io.weft.client.session;

import io.weft.client.Provider;
import io.weft.client.engine.ConnectionState;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.Request;
import java.lang.System.Logger.Level;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Lends one link to one provider after another, and cleans up after each. Any thread may call. */
final class LinkLender implements Provider.Lender {
  private final EngineDriver driver;
  private final Function<ToLongFunction<Boolean>, Provider> borrowers;

  /**
   * The link cannot be reused: the node holds state of a borrower's that only closing the link
   * removes.
   */
  private boolean spoiled;

  /** {@code borrowers} makes a provider that gives the link back through {@link #takeBack}. */
  LinkLender(EngineDriver driver, Function<ToLongFunction<Boolean>, Provider> borrowers) {
    this.driver = driver;
    this.borrowers = borrowers;
    driver.onFailure(LinkLender::onIdleFailure);
  }

  private static void onIdleFailure(Failure failure) {
    Engine.LOG.log(Level.DEBUG, failure.reason());
  }

  @Override
  public boolean canLend() {
    driver.lock();
    try {
      return !spoiled && driver.engines().findUp() != null;
    } finally {
      driver.unlock();
    }
  }

  @Override
  public Provider lend() {
    return borrowers.apply(this::takeBack);
  }

  /**
   * Cleans up after a borrower whose sessions have closed.
   *
   * @return how many of its messages the node has not confirmed
   */
  private long takeBack(boolean hadOwnClientId) {
    driver.lock();
    try {
      driver.onFailure(LinkLender::onIdleFailure);
      spoiled = !awaitSessionsEnded() || hadOwnClientId || !deleteTemporaries();
      long unconfirmed = driver.engines().takeUnconfirmed();
      spoiled |= unconfirmed > 0;
      return unconfirmed;
    } finally {
      driver.unlock();
    }
  }

  private boolean awaitSessionsEnded() {
    return driver.awaitBriefly(() -> driver.engines().hasNoSessions() && isAllAnswered());
  }

  private boolean isAllAnswered() {
    return states().allMatch(ConnectionState::isAnswered);
  }

  private Stream<ConnectionState> states() {
    return driver.engines().all().stream().map(Engine::connectionState);
  }

  private boolean deleteTemporaries() {
    for (ConnectionState state : states().toList()) {
      state.temporaries().forEach(address -> state.ask(new Request.DeleteTemporary(address)));
    }
    driver.flush();
    return driver.awaitBriefly(this::isAllAnswered)
        && states().allMatch(state -> state.temporaries().isEmpty());
  }

  /** The last borrower has been told of any messages that this may lose. */
  @Override
  public void close() {
    driver.close();
  }
}

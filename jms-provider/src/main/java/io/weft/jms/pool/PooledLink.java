package io.weft.jms.pool;

import io.weft.core.protocol.Request;
import io.weft.jms.client.Client;
import io.weft.jms.engine.ConnectionState;
import io.weft.jms.engine.Failure;
import io.weft.jms.session.JmsConnection;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** A pooled link to the node, which successive {@link BorrowedConnection}s use. */
final class PooledLink {
  private static final Logger LOG = System.getLogger("io.weft.jms");

  final JmsConnection owner;
  private final Client client;

  /**
   * The link cannot be reused: the node holds state of a borrower's that only closing the link
   * removes.
   */
  private boolean spoiled;

  /** Takes over a connection that has not been used. */
  PooledLink(JmsConnection owner) {
    this.owner = owner;
    client = owner.client();
    client.onFailure(PooledLink::onIdleFailure);
  }

  private static void onIdleFailure(Failure failure) {
    LOG.log(Level.DEBUG, failure.reason());
  }

  /** Whether the link is up and nothing of a borrower remains. Any thread may call. */
  boolean canLend() {
    client.lock();
    try {
      return !spoiled && client.engine().isUp();
    } finally {
      client.unlock();
    }
  }

  /**
   * Cleans up after a borrower whose sessions have closed. Needs the lock.
   *
   * @return how many of its messages the node has not confirmed
   */
  long takeBack(boolean hadOwnClientId) {
    client.onFailure(PooledLink::onIdleFailure);
    spoiled = !awaitSessionsEnded() || hadOwnClientId || !deleteTemporaries();
    long unconfirmed = client.engine().takeUnconfirmed();
    spoiled |= unconfirmed > 0;
    return unconfirmed;
  }

  private boolean awaitSessionsEnded() {
    return client.awaitBriefly(
        () -> client.engine().hasNoSessions() && client.engine().connectionState().isAnswered());
  }

  private boolean deleteTemporaries() {
    ConnectionState connectionState = client.engine().connectionState();
    connectionState
        .temporaries()
        .forEach(address -> connectionState.ask(new Request.DeleteTemporary(address)));
    client.flush();
    return client.awaitBriefly(connectionState::isAnswered)
        && connectionState.temporaries().isEmpty();
  }
}

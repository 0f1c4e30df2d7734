package io.weft.jms.pool;

import io.weft.core.control.Request;
import io.weft.jms.client.Client;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.Standing;
import io.weft.jms.session.JmsConnection;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** What the pool keeps: a connection whose link one {@link Loan} after another uses. */
final class Lender {
  private static final Logger LOG = System.getLogger("io.weft.jms");

  final JmsConnection owner;
  private final Client client;

  /** The node holds something of a borrower's that only ending the link takes away. */
  private boolean spoiled;

  /** Takes over a connection that has not been used. */
  Lender(JmsConnection owner) {
    this.owner = owner;
    client = owner.client();
    client.onFailure(Lender::onIdleFailure);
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
   * Clears up after a loan whose sessions have closed. Needs the lock.
   *
   * @return how many of its messages the node has not confirmed
   */
  long takeBack(boolean hadOwnClientId) {
    client.onFailure(Lender::onIdleFailure);
    spoiled = !awaitSessionsEnded() || hadOwnClientId || !deleteTemporaries();
    long unconfirmed = client.engine().takeUnconfirmed();
    spoiled |= unconfirmed > 0;
    return unconfirmed;
  }

  private boolean awaitSessionsEnded() {
    return client.awaitBriefly(
        () -> client.engine().hasNoSessions() && client.engine().standing().isAnswered());
  }

  private boolean deleteTemporaries() {
    Standing standing = client.engine().standing();
    standing.temporaries().forEach(address -> standing.ask(new Request.DeleteTemporary(address)));
    client.flush();
    return client.awaitBriefly(standing::isAnswered) && standing.temporaries().isEmpty();
  }
}

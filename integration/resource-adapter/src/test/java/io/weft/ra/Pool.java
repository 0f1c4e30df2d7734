package io.weft.ra;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.transaction.xa.XAException;

/** A server's pool, as far as the adapter can tell. */
final class Pool implements ConnectionManager, ConnectionEventListener {
  final List<ManagedConnection> all = new CopyOnWriteArrayList<>();
  final Set<ManagedConnection> idle = ConcurrentHashMap.newKeySet();
  final List<ConnectionEvent> errors = new CopyOnWriteArrayList<>();
  private final Set<ManagedConnection> enlisted = new HashSet<>();
  Object latestHandle;
  private Transaction transaction;

  interface Ending {
    void end(Transaction transaction) throws Exception;
  }

  Transaction begin() {
    transaction = new Transaction();
    return transaction;
  }

  void end(Ending ending) throws Exception {
    ending.end(transaction);
    transaction = null;
    enlisted.forEach(this::takeBack);
    enlisted.clear();
  }

  @Override
  public Object allocateConnection(ManagedConnectionFactory factory, ConnectionRequestInfo request)
      throws ResourceException {
    ManagedConnection taken = factory.matchManagedConnections(idle, null, request);
    if (taken == null) {
      taken = factory.createManagedConnection(null, request);
      taken.addConnectionEventListener(this);
      all.add(taken);
    }
    idle.remove(taken);
    if (transaction != null) {
      try {
        transaction.enlist(taken.getXAResource());
      } catch (XAException e) {
        throw new ResourceException(e);
      }
      enlisted.add(taken);
    }
    latestHandle = taken.getConnection(null, request);
    return latestHandle;
  }

  void takeBack(ManagedConnection connection) {
    try {
      connection.cleanup();
    } catch (ResourceException e) {
      throw new AssertionError(e);
    }
    idle.add(connection);
  }

  @Override
  public void connectionClosed(ConnectionEvent event) {
    if (!enlisted.contains(event.getSource())) {
      takeBack((ManagedConnection) event.getSource());
    }
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    errors.add(event);
  }

  @Override
  public void localTransactionStarted(ConnectionEvent event) {}

  @Override
  public void localTransactionCommitted(ConnectionEvent event) {}

  @Override
  public void localTransactionRolledback(ConnectionEvent event) {}
}

package io.weft.ra.outbound;

import io.weft.core.wait.Quietly;
import io.weft.ra.connect.Connections;
import io.weft.ra.connect.SessionResource;
import io.weft.ra.connect.UserAndPassword;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.security.auth.Subject;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * The managed connection that a server pools: one XA session, and the connection under it. Between
 * transactions the session acknowledges automatically, so it serves every kind of work. Any thread
 * may call.
 */
public final class PooledSession implements ManagedConnection {
  private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
  private final Set<SessionHandle> handles = ConcurrentHashMap.newKeySet();
  private final ManagedConnectionFactory factory;
  private final UserAndPassword login;
  private final Connections.Share share;
  private final XASession session;
  private final SessionResource resource;
  private final LocalBranch local;
  private volatile @Nullable PrintWriter logWriter;

  /** Takes over the share, and closes it on failure. */
  public PooledSession(
      ManagedConnectionFactory factory, UserAndPassword login, Connections.Share share)
      throws JMSException {
    this.factory = factory;
    this.login = login;
    this.share = share;
    try {
      session = share.connection().createXASession();
    } catch (JMSException e) {
      share.close();
      throw e;
    }
    // Revoke the handles when the server aborts the branch, or the application's next calls would
    // take effect outside any transaction.
    resource = new SessionResource(session, () -> revoke("The server rolled back the transaction"));
    local = new LocalBranch(resource);
    share.onFailure(this::reportFailure);
  }

  public boolean isUsable() {
    return share.isUsable();
  }

  /** Whether this can serve a request to that factory. */
  public boolean matches(ManagedConnectionFactory wanted, UserAndPassword wantedLogin) {
    return factory.equals(wanted) && login.equals(wantedLogin) && isUsable();
  }

  Connection connection() {
    return share.connection();
  }

  Session session() {
    return session;
  }

  boolean isInTransaction() {
    return resource.isInBranch();
  }

  @Override
  public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
    SessionHandle handle = new SessionHandle(this);
    handles.add(handle);
    return handle;
  }

  @Override
  public void associateConnection(Object connection) throws ResourceException {
    if (!(connection instanceof SessionHandle handle)) {
      throw new ResourceException("Not a handle of Weft's: " + connection);
    }
    handle.moveTo(this).handles.remove(handle);
    handles.add(handle);
  }

  void reportClosed(SessionHandle handle) {
    if (handles.remove(handle)) {
      ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
      event.setConnectionHandle(handle);
      listeners.forEach(listener -> listener.connectionClosed(event));
    }
  }

  private void reportFailure(JMSException failure) {
    ConnectionEvent event =
        new ConnectionEvent(this, ConnectionEvent.CONNECTION_ERROR_OCCURRED, failure);
    listeners.forEach(listener -> listener.connectionErrorOccurred(event));
  }

  private void revoke(String reason) {
    handles.forEach(handle -> handle.revoke(reason));
  }

  private void takeBack() {
    revoke(
        isUsable()
            ? "The server has taken the session back"
            : "The connection to the node has been lost");
    handles.clear();
  }

  @Override
  public void cleanup() throws ResourceException {
    takeBack();
    if (!isUsable()) {
      return;
    }
    try {
      resource.abandonBranch();
      resource.setTransactionTimeout(0);
      if (!share.isShared()) {
        share.connection().stop();
      }
    } catch (XAException | JMSException e) {
      throw new ResourceException("Cannot make the session fit for its next user", e);
    }
  }

  @Override
  public void destroy() {
    takeBack();
    Quietly.close(session);
    share.close();
  }

  @Override
  public XAResource getXAResource() {
    return resource;
  }

  @Override
  public LocalTransaction getLocalTransaction() {
    return local;
  }

  @Override
  public ManagedConnectionMetaData getMetaData() throws ResourceException {
    try {
      ConnectionMetaData provider = connection().getMetaData();
      return new Description(
          provider.getJMSProviderName(), provider.getProviderVersion(), login.user());
    } catch (JMSException e) {
      throw new ResourceException(e.getMessage(), e);
    }
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter writer) {
    logWriter = writer;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  private record Description(
      String getEISProductName, String getEISProductVersion, @Nullable String getUserName)
      implements ManagedConnectionMetaData {
    @Override
    public int getMaxConnections() {
      return 0;
    }
  }
}

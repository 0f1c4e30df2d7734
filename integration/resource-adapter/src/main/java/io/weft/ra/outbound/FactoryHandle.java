package io.weft.ra.outbound;

import io.weft.jms.context.WeftContext;
import io.weft.jms.error.Errors;
import io.weft.ra.connect.UserAndPassword;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.io.Serializable;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The connection factory that a server binds in JNDI. Any thread may call. */
public final class FactoryHandle
    implements QueueConnectionFactory,
        TopicConnectionFactory,
        Serializable,
        jakarta.resource.Referenceable {
  private static final long serialVersionUID = 1;

  private final ManagedConnectionFactory managed;
  private final ConnectionManager pool;
  private volatile @Nullable Reference reference;

  private static final class RestrictedContext extends WeftContext {
    RestrictedContext(Connection connection, int mode) {
      super(connection, ConnectionHandle.automatic(mode));
    }

    @Override
    public JMSContext createContext(int mode) {
      throw Errors.unchecked(RestrictedProxy.forbidden("A second context on one connection"));
    }
  }

  public FactoryHandle(ManagedConnectionFactory managed, ConnectionManager pool) {
    this.managed = managed;
    this.pool = pool;
  }

  public ManagedConnectionFactory managed() {
    return managed;
  }

  private ConnectionHandle connect(UserAndPassword login) {
    return new ConnectionHandle(() -> allocate(login));
  }

  private SessionHandle allocate(UserAndPassword login) throws JMSException {
    try {
      return (SessionHandle) pool.allocateConnection(managed, login);
    } catch (ResourceException e) {
      // The provider's own exception says more than the server's wrappers around it.
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof JMSException providers) {
          throw providers;
        }
      }
      throw Errors.causedBy(new JMSException("The pool gave no session: " + e.getMessage()), e);
    }
  }

  @Override
  public Connection createConnection() {
    return connect(UserAndPassword.NONE);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password) {
    return connect(new UserAndPassword(user, password));
  }

  @Override
  public QueueConnection createQueueConnection() {
    return connect(UserAndPassword.NONE);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password) {
    return connect(new UserAndPassword(user, password));
  }

  @Override
  public TopicConnection createTopicConnection() {
    return connect(UserAndPassword.NONE);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password) {
    return connect(new UserAndPassword(user, password));
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int mode) {
    return createContext(null, null, mode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password, int mode) {
    return new RestrictedContext(createConnection(user, password), mode);
  }

  @Override
  public void setReference(Reference reference) {
    this.reference = reference;
  }

  @Override
  public @Nullable Reference getReference() {
    return reference;
  }
}

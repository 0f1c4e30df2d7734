package io.weft.ra;

import io.weft.ra.connect.ConnectionTarget;
import io.weft.ra.connect.UserAndPassword;
import io.weft.ra.outbound.FactoryHandle;
import io.weft.ra.outbound.PooledSession;
import jakarta.jms.JMSException;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.CommException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Makes the managed connections that a server pools behind a {@code ConnectionFactory}. Any thread
 * may call.
 */
@SuppressWarnings("rawtypes") // The Connectors API has raw sets.
public class WeftManagedConnectionFactory extends ClientProperties
    implements ManagedConnectionFactory, ValidatingManagedConnectionFactory {
  private static final long serialVersionUID = 1;

  /** The user in ironjacamar.xml, where WildFly demands one for recovery. */
  private static final String NO_LOGIN = "weft-no-login";

  private transient volatile @Nullable PrintWriter logWriter;

  /** The same for a {@code QueueConnectionFactory}: servers want a class for each interface. */
  public static class ForQueues extends WeftManagedConnectionFactory {
    private static final long serialVersionUID = 1;

    /** For the server. */
    public ForQueues() {}
  }

  /** The same for a {@code TopicConnectionFactory}. */
  public static class ForTopics extends WeftManagedConnectionFactory {
    private static final long serialVersionUID = 1;

    /** For the server. */
    public ForTopics() {}
  }

  /** For the server. */
  public WeftManagedConnectionFactory() {}

  @Override
  public Object createConnectionFactory(ConnectionManager pool) throws ResourceException {
    checkNoneRefused();
    return new FactoryHandle(this, pool);
  }

  /** Always throws: outside a server, use the provider's own connection factory. */
  @Override
  public Object createConnectionFactory() throws ResourceException {
    throw new NotSupportedException("Outside a server, use io.weft.jms.WeftConnectionFactory");
  }

  final ConnectionTarget target() throws InvalidPropertyException {
    return adapter().target(this);
  }

  /** The server's login comes before the application's, and that before the factory's. */
  private UserAndPassword login(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    UserAndPassword login =
        (request instanceof UserAndPassword asked ? asked : UserAndPassword.NONE)
            .or(target().login());
    if (subject != null) {
      for (PasswordCredential each : subject.getPrivateCredentials(PasswordCredential.class)) {
        if (equals(each.getManagedConnectionFactory()) && !NO_LOGIN.equals(each.getUserName())) {
          return new UserAndPassword(each.getUserName(), new String(each.getPassword())).or(login);
        }
      }
    }
    return login;
  }

  @Override
  public ManagedConnection createManagedConnection(
      @Nullable Subject subject, @Nullable ConnectionRequestInfo request) throws ResourceException {
    ConnectionTarget target = new ConnectionTarget(target().factory(), login(subject, request));
    // Ignore a client id in the adapter's URL. It is meant for a bean with a durable subscription,
    // which could not connect while the pool held the id.
    String clientId =
        given(getClientId(), getUrl() == null ? null : target.factory().getClientID());
    try {
      return new PooledSession(
          this, target.login(), adapter().connections().open(target, clientId));
    } catch (JMSException e) {
      throw new CommException(e.getMessage(), e);
    }
  }

  @Override
  public @Nullable ManagedConnection matchManagedConnections(
      Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    UserAndPassword login = login(subject, request);
    for (Object each : candidates) {
      if (each instanceof PooledSession pooled && pooled.matches(this, login)) {
        return pooled;
      }
    }
    return null;
  }

  @Override
  public Set getInvalidConnections(Set candidates) {
    Set<Object> invalid = new HashSet<>();
    for (Object each : candidates) {
      if (each instanceof PooledSession pooled && !pooled.isUsable()) {
        invalid.add(pooled);
      }
    }
    return invalid;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter writer) {
    logWriter = writer;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WeftManagedConnectionFactory that
        && connectionValues().equals(that.connectionValues())
        && Objects.equals(getClientId(), that.getClientId())
        && Objects.equals(getResourceAdapter(), that.getResourceAdapter());
  }

  @Override
  public int hashCode() {
    return Objects.hash(connectionValues(), getClientId());
  }
}

package io.weft.ra.connect;

import io.weft.core.wait.Quietly;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import javax.naming.RefAddr;
import org.jspecify.annotations.Nullable;

/**
 * The factories and connections that one adapter has opened for pools and for recovery. Any thread
 * may call.
 */
public final class Connections implements AutoCloseable {
  private final Map<Recipe, WeftConnectionFactory> factories = new ConcurrentHashMap<>();
  private final Map<Map<String, String>, WeftConnectionFactory> copies = new ConcurrentHashMap<>();
  private final Set<Share> shares = ConcurrentHashMap.newKeySet();

  /** Held while a connection with a client id is found, opened or closed. */
  private final ReentrantLock naming = new ReentrantLock();

  /** One user's share of a connection, which closes with its last share. */
  public final class Share implements AutoCloseable {
    private final ConnectionTarget target;
    private final @Nullable String clientId;
    private final XAConnection connection;
    private volatile Consumer<JMSException> onFailure = failure -> {};

    private Share(ConnectionTarget target, @Nullable String clientId, XAConnection connection) {
      this.target = target;
      this.clientId = clientId;
      this.connection = connection;
      shares.add(this);
    }

    public XAConnection connection() {
      return connection;
    }

    public boolean isUsable() {
      return ((WeftConnection) connection).isUsable();
    }

    /** Whether others may be using the connection too. */
    public boolean isShared() {
      return clientId != null;
    }

    /**
     * Sets the listener that is told, on the connection's own thread, when the connection has
     * failed for good.
     */
    public void onFailure(Consumer<JMSException> listener) {
      onFailure = listener;
    }

    @Override
    public void close() {
      if (!isShared()) {
        shares.remove(this);
        Quietly.close(connection);
        return;
      }
      naming.lock();
      try {
        if (shares.remove(this) && sharesOf(connection).isEmpty()) {
          Quietly.close(connection);
        }
      } finally {
        naming.unlock();
      }
    }
  }

  /**
   * Returns the one factory for a URL and options, which keeps an embedded node running until the
   * adapter stops.
   */
  public WeftConnectionFactory factory(String url, Map<String, String> options) {
    return factories.computeIfAbsent(new Recipe(url, options), Recipe::make);
  }

  private record Recipe(String url, Map<String, String> options) {
    WeftConnectionFactory make() {
      WeftConnectionFactory factory = new WeftConnectionFactory(url);
      factory.setOptions(options);
      return factory;
    }
  }

  /** The same target, except that its connections claim no client id by themselves. */
  public ConnectionTarget withoutClientId(ConnectionTarget target) {
    return target.factory().getClientID() == null
        ? target
        : withOptions(target, Map.of("clientID", ""));
  }

  /** The same target, except that these options override its factory's. */
  public ConnectionTarget withOptions(ConnectionTarget target, Map<String, String> options) {
    if (options.isEmpty()) {
      return target;
    }
    Map<String, String> properties = new LinkedHashMap<>();
    for (RefAddr each : Collections.list(target.factory().getReference().getAll())) {
      properties.put(each.getType(), (String) each.getContent());
    }
    // The last of an option's names counts, so the new ones go to the end.
    properties.keySet().removeAll(options.keySet());
    properties.putAll(options);
    return new ConnectionTarget(
        copies.computeIfAbsent(properties, Connections::copy), target.login());
  }

  private static WeftConnectionFactory copy(Map<String, String> properties) {
    Map<String, String> options = new LinkedHashMap<>(properties);
    String url = Objects.requireNonNull(options.remove("url"));
    return new Recipe(url, options).make();
  }

  /**
   * Connects with this client id or none, whatever the URL says. Only one connection can have an
   * id, so all who ask for the same one share it.
   */
  public Share open(ConnectionTarget wanted, @Nullable String clientId) throws JMSException {
    ConnectionTarget target = withoutClientId(wanted);
    if (clientId == null) {
      return connect(target, null);
    }
    naming.lock();
    try {
      for (Share other : shares) {
        if (clientId.equals(other.clientId) && target.equals(other.target) && other.isUsable()) {
          return new Share(target, clientId, other.connection);
        }
      }
      return connect(target, clientId);
    } finally {
      naming.unlock();
    }
  }

  private Share connect(ConnectionTarget target, @Nullable String clientId) throws JMSException {
    XAConnection connection = target.connect(clientId);
    connection.setExceptionListener(
        failure ->
            sharesOf(connection).stream()
                .filter(share -> !share.isUsable())
                .forEach(share -> share.onFailure.accept(failure)));
    return new Share(target, clientId, connection);
  }

  private List<Share> sharesOf(XAConnection connection) {
    return shares.stream().filter(share -> share.connection.equals(connection)).toList();
  }

  @Override
  public void close() {
    shares.forEach(Share::close);
    factories.values().forEach(WeftConnectionFactory::close);
    copies.values().forEach(WeftConnectionFactory::close);
  }
}

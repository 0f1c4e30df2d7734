package io.weft.spring;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.core.transport.Embedder;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import io.weft.jms.spi.Containers;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.SingleConnectionFactory;

/**
 * Holds one application context's connection factories, and its node if that is embedded. Any
 * thread may call.
 */
final class WeftSetup implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.spring");

  /**
   * Numbers the default embedded nodes. Contexts that share a JVM, as those of tests do, must not
   * take each other's messages.
   */
  private static final AtomicInteger NODES = new AtomicInteger();

  private final WeftProperties properties;
  private final WeftConnectionFactory factory;
  private final HealthProbe probe;
  private final @Nullable SingleConnectionFactory identified;
  private final Embedder.@Nullable Lease node;
  private final @Nullable SslBundleBinding bundle;

  WeftSetup(WeftProperties properties, BeanFactory beans) throws JMSException {
    this.properties = properties;
    properties.checkNames();
    Optional<String> given = properties.get(PropertyKey.URL, String.class);
    String url = given.orElseGet(() -> defaultUrl(properties));
    ConnectionUrl parsed = ConnectionUrl.parse(url);
    Endpoint first = parsed.endpoints().get(0);
    boolean embedded = first.isEmbedded();
    Map<String, String> options = properties.options(parsed.settings(), embedded);
    bundle = bindBundle(beans, ConnectionUrl.parse(url, options).settings(), embedded);
    if (bundle != null) {
      options.putAll(bundle.options());
    }
    factory = newFactory(url, options);
    probe =
        new HealthProbe(
            newFactory(url, options),
            properties.get(PropertyKey.HEALTH_TIMEOUT, Duration.class).orElseThrow());
    identified = factory.getClientID() == null ? null : sharing(factory);
    node = embedded ? embed(first, ConnectionUrl.parse(url, options).settings()) : null;
    // Discard only a default node's messages: a node that the application names may be shared with
    // others in this JVM.
    if (node != null && given.isEmpty()) {
      node.discardOnStop();
    }
  }

  /**
   * The URL when none is set. It embeds a node only if a property asks for one or in a Spring test,
   * since an embedded node's messages reach no other application.
   */
  private static String defaultUrl(WeftProperties properties) {
    if (properties.asksToEmbed() || isStartedBySpringTest()) {
      return "vm://spring-" + NODES.incrementAndGet();
    }
    String url = new WeftConnectionFactory().getUrl();
    LOG.log(Level.INFO, "weft.url is not set, so connections go to " + url);
    return url;
  }

  /**
   * Whether a Spring test is on the call stack. The class path would not tell, since an application
   * may ship Spring's test jars.
   */
  private static boolean isStartedBySpringTest() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .anyMatch(
                        name ->
                            name.startsWith("org.springframework.test.context.")
                                || name.startsWith("org.springframework.boot.test.context.")));
  }

  private static @Nullable SslBundleBinding bindBundle(
      BeanFactory beans, Settings settings, boolean embedded) {
    if (settings.get(TlsSettings.SSL_BUNDLE).isEmpty() || !settings.get(TlsSettings.SSL_ENABLED)) {
      return null;
    }
    if (SpringBootVersion.getVersion().startsWith("2.")) {
      throw new IllegalArgumentException(
          "Spring Boot 2 has no SSL bundles; set weft.ssl-enabled and weft.trust-store-path instead");
    }
    // An embedded node's stores are the node's own.
    if (!embedded && TlsSettings.givesStore(settings)) {
      throw new IllegalArgumentException(
          "Weft is given both an SSL bundle and a key store or trust store; remove one of them");
    }
    return new SslBundleBinding(beans, settings);
  }

  private static WeftConnectionFactory newFactory(String url, Map<String, String> options) {
    WeftConnectionFactory made = new WeftConnectionFactory(url);
    made.setOptions(options);
    return made;
  }

  private static SingleConnectionFactory sharing(ConnectionFactory target) {
    SingleConnectionFactory single = new SingleConnectionFactory(target);
    single.setReconnectOnException(true);
    return single;
  }

  private static Embedder.Lease embed(Endpoint endpoint, Settings settings) throws JMSException {
    Embedder.Lease lease = Containers.embed(endpoint, settings);
    String data = NodeSettings.dataOfEmbedded(endpoint.host(), settings);
    LOG.log(
        Level.INFO,
        "Embedded the node "
            + endpoint
            + (data.isEmpty()
                ? ", whose messages end with this application. Set weft.node.data to keep them, or weft.url to use another node"
                : ", with its journal in " + data));
    return lease;
  }

  WeftConnectionFactory factory() {
    return factory;
  }

  HealthProbe probe() {
    return probe;
  }

  /**
   * Makes Spring's caching factory. Only one connection can have a client id, so with one, senders
   * and listeners all share it. Boot has listeners bypass the cache, and then they come to the same
   * connection.
   */
  CachingConnectionFactory newCache() {
    return new CachingConnectionFactory(identified == null ? factory : identified);
  }

  WeftPooledConnectionFactory newPool() {
    if (identified != null) {
      throw new IllegalArgumentException(
          "Only one connection can have a client id, so a pool cannot; set weft.pool.enabled=false, or remove the id");
    }
    WeftPooledConnectionFactory pool = new WeftPooledConnectionFactory(factory);
    properties
        .get(PropertyKey.POOL_MAX_CONNECTIONS, Integer.class)
        .ifPresent(pool::setMaxConnections);
    properties.get(PropertyKey.POOL_MAX_WAIT, Duration.class).ifPresent(pool::setMaxWait);
    properties.get(PropertyKey.POOL_IDLE_TIMEOUT, Duration.class).ifPresent(pool::setIdleTimeout);
    return pool;
  }

  @Override
  public void close() {
    if (identified != null) {
      identified.destroy();
    }
    factory.close();
    probe.close();
    if (node != null) {
      node.close();
    }
    if (bundle != null) {
      bundle.close();
    }
  }
}

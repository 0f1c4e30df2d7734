package io.weft.spring;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.jms.spi.Containers;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/**
 * Gives one of Boot's SSL bundles to the connections, and follows its reloads. Boot 2.7 has no
 * bundles, so no other class may name their types. Any thread may call.
 */
final class SslBundleBinding implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.spring");

  /** Contexts that share a JVM may have different bundles of one name. */
  private static final AtomicInteger BINDINGS = new AtomicInteger();

  private final String name;
  private final String uniqueName;
  private final Map<String, String> options = new HashMap<>();
  private volatile boolean isClosed;

  /** Takes the connections' settings, whose protocols and ciphers count over the bundle's. */
  SslBundleBinding(BeanFactory beans, Settings settings) {
    name = settings.get(TlsSettings.SSL_BUNDLE);
    uniqueName = name + "#" + BINDINGS.incrementAndGet();
    SslBundles bundles = beans.getBeanProvider(SslBundles.class).getIfAvailable();
    if (bundles == null || !bundles.getBundleNames().contains(name)) {
      throw new IllegalArgumentException(
          "Weft is to use the SSL bundle %s, which does not exist; define it under spring.ssl.bundle"
              .formatted(Printable.quote(name)));
    }
    SslBundle bundle = bundles.getBundle(name);
    options.put(TlsSettings.SSL_BUNDLE.name(), uniqueName);
    offer(settings, TlsSettings.ENABLED_PROTOCOLS, bundle.getOptions().getEnabledProtocols());
    offer(settings, TlsSettings.ENABLED_CIPHER_SUITES, bundle.getOptions().getCiphers());
    Containers.putSslContext(uniqueName, bundle.createSslContext());
    bundles.addBundleUpdateHandler(name, this::reload);
  }

  private void offer(Settings settings, Setting<String> setting, String @Nullable [] ofBundle) {
    if (ofBundle != null && !settings.isGiven(setting)) {
      options.put(setting.name(), String.join(",", ofBundle));
    }
  }

  /** The options that make a connection use the bundle. */
  Map<String, String> options() {
    return options;
  }

  private void reload(SslBundle bundle) {
    if (isClosed) {
      return;
    }
    String quoted = Printable.quote(name);
    try {
      Containers.putSslContext(uniqueName, bundle.createSslContext());
      LOG.log(Level.INFO, "New connections use the reloaded SSL bundle " + quoted);
    } catch (RuntimeException e) {
      LOG.log(
          Level.WARNING,
          "Connections keep the former SSL bundle %s, since the reloaded one cannot be used: %s"
              .formatted(quoted, Printable.reason(e)));
    }
  }

  @Override
  public void close() {
    isClosed = true;
    Containers.removeSslContext(uniqueName);
  }
}

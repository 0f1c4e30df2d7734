package io.weft.core.tls;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The TLS configuration of a client or a node. Errors are for users. Any thread may call. */
public final class Tls {
  private final Supplier<SSLContext> context;
  private final Settings settings;

  /** Null for a client, which has a {@code Tls} for each attempt to connect. */
  private final @Nullable WatchedStores watched;

  private Tls(Supplier<SSLContext> context, Settings settings, @Nullable WatchedStores watched)
      throws IOException {
    this.context = context;
    this.settings = settings;
    this.watched = watched;
    try {
      restrict(context.get().createSSLEngine());
    } catch (IllegalArgumentException e) {
      throw new IOException(
          Printable.reason(e) + ". Check enabledProtocols and enabledCipherSuites.", e);
    }
  }

  /**
   * Null if TLS is off. Reads the files anew, so that a renewed one is taken in. If they have been
   * usable and no longer are, their last usable contents stand in.
   */
  public static @Nullable Tls ofClient(Settings settings) throws IOException {
    if (!settings.get(TlsSettings.SSL_ENABLED)) {
      return null;
    }
    SSLContext context = contextOfClient(settings);
    return new Tls(() -> context, settings, null);
  }

  private static SSLContext contextOfClient(Settings settings) throws IOException {
    String bundle = settings.get(TlsSettings.SSL_BUNDLE);
    if (!bundle.isEmpty()) {
      return NamedContexts.get(bundle);
    }
    StoreLocation keys = StoreLocation.find(TlsSettings.KEYS, settings);
    StoreLocation trust = StoreLocation.find(TlsSettings.TRUST, settings);
    WatchedStores stores = WatchedStores.of(keys, trust);
    if (!TlsSettings.givesStore(settings)) {
      return contextOfJvm(stores);
    }
    if (stores.isLoaded()) {
      stores.refresh();
    } else {
      stores.load();
    }
    return stores.context();
  }

  /**
   * The JVM's default context. The JVM never reads the files in its properties again, so once they
   * change, a context that is made from them takes its place.
   */
  private static SSLContext contextOfJvm(WatchedStores stores) throws IOException {
    SSLContext ofJvm;
    try {
      ofJvm = SSLContext.getDefault();
    } catch (GeneralSecurityException e) {
      throw new IOException("the JVM's javax.net.ssl properties are wrong: " + e, e);
    }
    boolean isApplicationsOwn = !ofJvm.getProtocol().equals("Default");
    if (isApplicationsOwn) {
      return ofJvm;
    }
    if (stores.isLoaded()) {
      stores.refresh();
      return stores.context();
    }
    try {
      stores.adopt(ofJvm);
      return stores.context();
    } catch (IOException notAFile) {
      // Such as NONE, for a hardware token.
      return ofJvm;
    }
  }

  /** Null if TLS is off. */
  public static @Nullable Tls ofNode(Settings settings) throws IOException {
    try {
      TlsSettings.checkNotForgotten(settings);
    } catch (IllegalArgumentException e) {
      throw new IOException(e.getMessage(), e);
    }
    if (!settings.get(TlsSettings.SSL_ENABLED)) {
      return null;
    }
    if (settings.isGiven(TlsSettings.VERIFY_HOST) && settings.get(TlsSettings.VERIFY_HOST)) {
      throw new IOException("a node does not check its clients' host names. Remove verifyHost.");
    }
    boolean needsCertificates = settings.get(TlsSettings.NEED_CLIENT_AUTH);
    if (needsCertificates && settings.get(TlsSettings.ALLOW_PLAIN_CLIENTS)) {
      throw new IOException(
          "allowPlainClients would let clients get round needClientAuth. Use wantClientAuth until all have TLS.");
    }
    StoreLocation keys = StoreLocation.find(TlsSettings.KEYS, settings);
    if (keys == null) {
      throw new IOException("TLS needs the node's key and certificate. Give keyStorePath.");
    }
    StoreLocation trust = StoreLocation.find(TlsSettings.TRUST, settings);
    if (trust == null && (needsCertificates || settings.get(TlsSettings.WANT_CLIENT_AUTH))) {
      throw new IOException(
          "client certificates need trustStorePath, or any public authority could name a user.");
    }
    WatchedStores stores = WatchedStores.of(keys, trust);
    stores.load();
    return new Tls(stores::context, settings, stores);
  }

  /** Whether a node should {@link #refresh} before its next handshake. Does not block. */
  public boolean isRefreshDue() {
    return watched != null && watched.isDue();
  }

  /** Takes in a node's renewed files, if that is due. May block. */
  public void refresh() {
    if (watched != null && watched.isDue()) {
      watched.refresh();
    }
  }

  /** Whether a node also serves clients that have no TLS. */
  public boolean isOptional() {
    return settings.get(TlsSettings.ALLOW_PLAIN_CLIENTS);
  }

  /** Whether a connection under this TLS may be carried by a transport. */
  public boolean allows(String scheme) {
    return scheme.equals("tcp") || scheme.equals("shm") || settings.get(TlsSettings.TRUSTED_FABRIC);
  }

  /** Begins a client's handshake. */
  public TlsChannel connect(Endpoint node, StreamDirection source, StreamDirection sink)
      throws IOException {
    SSLEngine engine = context.get().createSSLEngine(node.host(), node.port());
    engine.setUseClientMode(true);
    if (settings.get(TlsSettings.VERIFY_HOST)) {
      SSLParameters parameters = engine.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      engine.setSSLParameters(parameters);
    }
    return new TlsChannel(restrict(engine), new byte[0], source, sink);
  }

  /** Begins a node's handshake, of which the first bytes have been read. */
  public TlsChannel accept(byte[] first, StreamDirection source, StreamDirection sink)
      throws IOException {
    return new TlsChannel(newNodeEngine(), first, source, sink);
  }

  /**
   * With {@link #nodeParameters}, this is for a server that makes its own engines. Making one may
   * block to {@link #refresh}.
   */
  public SSLContext context() {
    return new DelegatingContext(
        () -> {
          refresh();
          return context.get();
        });
  }

  public SSLParameters nodeParameters() {
    return newNodeEngine().getSSLParameters();
  }

  private SSLEngine newNodeEngine() {
    SSLEngine engine = context.get().createSSLEngine();
    engine.setUseClientMode(false);
    if (settings.get(TlsSettings.NEED_CLIENT_AUTH)) {
      engine.setNeedClientAuth(true);
    } else {
      engine.setWantClientAuth(settings.get(TlsSettings.WANT_CLIENT_AUTH));
    }
    return restrict(engine);
  }

  private SSLEngine restrict(SSLEngine engine) {
    listed(TlsSettings.ENABLED_PROTOCOLS).ifPresent(engine::setEnabledProtocols);
    listed(TlsSettings.ENABLED_CIPHER_SUITES).ifPresent(engine::setEnabledCipherSuites);
    return engine;
  }

  private Optional<String[]> listed(Setting<String> setting) {
    return Optional.of(settings.get(setting))
        .filter(text -> !text.isEmpty())
        .map(text -> Printable.items(text).toArray(String[]::new));
  }
}

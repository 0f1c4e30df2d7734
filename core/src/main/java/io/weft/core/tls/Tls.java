package io.weft.core.tls;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The TLS configuration of a client or a node. Errors are for users. Any thread may call. */
public final class Tls {
  private static final int MOST_CONTEXTS = 64;

  /**
   * Clients' contexts, cached by their stores' fingerprints. Loading a store is slow, and a context
   * lets later connections resume a session.
   */
  private static final Map<String, SSLContext> CLIENTS = new ConcurrentHashMap<>();

  private final SSLContext context;
  private final Settings settings;

  private Tls(SSLContext context, Settings settings) throws IOException {
    this.context = context;
    this.settings = settings;
    try {
      restrict(context.createSSLEngine());
    } catch (IllegalArgumentException e) {
      throw new IOException(
          Printable.reason(e) + ". Check enabledProtocols and enabledCipherSuites.", e);
    }
  }

  /** Null if TLS is off. Reads the files anew, so that a renewed one is taken up. */
  public static @Nullable Tls ofClient(Settings settings) throws IOException {
    if (!settings.get(TlsSettings.SSL_ENABLED)) {
      return null;
    }
    if (Stream.of(TlsSettings.KEYS, TlsSettings.TRUST)
        .flatMap(store -> Stream.of(store.path(), store.password(), store.type()))
        .noneMatch(settings::isGiven)) {
      return new Tls(defaultContext(), settings);
    }
    StoreFile keys = StoreFile.find(TlsSettings.KEYS, settings);
    StoreFile trust = StoreFile.find(TlsSettings.TRUST, settings);
    String fingerprint =
        (keys == null ? "" : keys.fingerprint()) + " " + (trust == null ? "" : trust.fingerprint());
    SSLContext context = CLIENTS.get(fingerprint);
    if (context == null) {
      context = newContext(keys, trust);
      if (CLIENTS.size() >= MOST_CONTEXTS) {
        CLIENTS.clear();
      }
      CLIENTS.put(fingerprint, context);
    }
    return new Tls(context, settings);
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
    StoreFile keys = StoreFile.find(TlsSettings.KEYS, settings);
    if (keys == null) {
      throw new IOException("TLS needs the node's key and certificate. Give keyStorePath.");
    }
    StoreFile trust = StoreFile.find(TlsSettings.TRUST, settings);
    if (trust == null
        && (settings.get(TlsSettings.NEED_CLIENT_AUTH)
            || settings.get(TlsSettings.WANT_CLIENT_AUTH))) {
      throw new IOException(
          "client certificates need trustStorePath, or any public authority could name a user.");
    }
    return new Tls(newContext(keys, trust), settings);
  }

  private static SSLContext defaultContext() throws IOException {
    try {
      return SSLContext.getDefault();
    } catch (GeneralSecurityException e) {
      throw new IOException("the JVM's javax.net.ssl properties are wrong: " + e, e);
    }
  }

  private static SSLContext newContext(@Nullable StoreFile keys, @Nullable StoreFile trust)
      throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          keys == null ? null : keys.keyManagers(),
          trust == null ? null : trust.trustManagers(),
          null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("TLS cannot be set up: " + Printable.reason(e), e);
    }
  }

  /** Whether a connection under this TLS may be carried by a transport. */
  public boolean allows(String scheme) {
    return scheme.equals("tcp") || scheme.equals("shm") || settings.get(TlsSettings.TRUSTED_FABRIC);
  }

  /** Begins a client's handshake. */
  public TlsChannel connect(Endpoint node, StreamDirection source, StreamDirection sink)
      throws IOException {
    SSLEngine engine = context.createSSLEngine(node.host(), node.port());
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

  /** With {@link #nodeParameters}, this is for a server that makes its own engines. */
  public SSLContext context() {
    return context;
  }

  public SSLParameters nodeParameters() {
    return newNodeEngine().getSSLParameters();
  }

  private SSLEngine newNodeEngine() {
    SSLEngine engine = context.createSSLEngine();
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

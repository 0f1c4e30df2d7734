package io.weft.jms.spi;

import io.weft.client.Provider;
import io.weft.client.TransactionChannel;
import io.weft.client.session.NodeProvider;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.tls.NamedContexts;
import io.weft.core.transport.Embedder;
import io.weft.jms.error.Errors;
import io.weft.jms.session.JmsConnection;
import io.weft.jms.session.WeftXaSession;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.XASession;
import javax.net.ssl.SSLContext;

/**
 * What a container does to Weft's connections, sessions and embedded nodes. Any thread may call.
 */
public final class Containers {
  /** See {@link Provider#PATIENCE_MILLIS}. */
  public static final long PATIENCE_MILLIS = Provider.PATIENCE_MILLIS;

  private Containers() {}

  /** See {@link Provider#failIfDown}. */
  public static boolean failIfDown(Connection connection, String reason) {
    return ((JmsConnection) connection).provider().failIfDown(reason);
  }

  /** See {@link TransactionChannel#clearAbort}. */
  public static void clearAbort(XASession session) {
    ((WeftXaSession) session).clearAbort();
  }

  /** See {@link NamedContexts#put}. */
  public static void putSslContext(String name, SSLContext context) {
    NamedContexts.put(name, context);
  }

  public static void removeSslContext(String name) {
    NamedContexts.remove(name);
  }

  /** See {@link NodeProvider#embed}. */
  public static Embedder.Lease embed(Endpoint node, Settings settings) throws JMSException {
    return Errors.get(() -> NodeProvider.embed(node, settings));
  }
}

package io.weft.jms.client;

import io.weft.core.hello.Dialer;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Embedder;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A new link to one of a URL's nodes, and the lease on that node if it is embedded. */
public record Dialed(Endpoint endpoint, ClientLink link, Embedder.@Nullable Lease lease) {
  /** Tries the URL's nodes in order. */
  static Dialed dial(ConnectionUrl url) throws JMSException {
    JMSException failure = null;
    for (Endpoint endpoint : url.endpoints()) {
      try {
        return dial(endpoint, url.settings());
      } catch (IOException e) {
        JMSException next = cannotConnect(endpoint, e);
        failure =
            failure == null
                ? next
                : Errors.causedBy(
                    new JMSException(failure.getMessage() + "; " + next.getMessage()), e);
      }
    }
    throw Objects.requireNonNull(failure);
  }

  private static Dialed dial(Endpoint endpoint, Settings settings) throws IOException {
    if (!endpoint.scheme().equals("vm")) {
      return new Dialed(endpoint, Dialer.dial(endpoint, settings), null);
    }
    Embedder.Lease lease = lease(endpoint, settings);
    return new Dialed(endpoint, lease.connect(), lease);
  }

  /** Starts an embedded node, unless it is running. */
  public static Embedder.Lease lease(Endpoint endpoint, Settings settings) throws IOException {
    return Services.one(Embedder.class, "weft-node").lease(endpoint.host(), settings);
  }

  public static JMSException cannotConnect(Endpoint endpoint, IOException cause) {
    String reason = Printable.reason(cause);
    return Errors.causedBy(
        new JMSException(
            reason.contains(endpoint.toString())
                ? reason
                : "Cannot connect to " + endpoint + ": " + reason),
        cause);
  }

  void close() {
    link.close();
    Quietly.close(lease);
  }
}

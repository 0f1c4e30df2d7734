package io.weft.core.hello;

import io.weft.core.codec.MalformedException;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.tls.TlsLink;
import io.weft.core.transport.ClientLink;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.security.cert.CertificateException;
import java.util.List;
import javax.net.ssl.SSLException;

/** The client's side of the hello: picks a transport and makes the link. Any thread may call. */
public final class Dialer {
  private static final Logger LOG = System.getLogger("io.weft.hello");
  private static final String CHOOSE = "weft";
  private static final List<String> FASTEST_FIRST = List.of("shm", "rdma", "tcp");

  private Dialer() {}

  /**
   * Connects to a node. Apart from resolving its name, {@link ClientSettings#CONNECT_TIMEOUT}
   * bounds reaching it, and again each transport that is tried.
   *
   * @throws InterruptedIOException if the thread is interrupted; its interrupt status stays set
   * @throws LoginDeniedException if the login fails
   * @throws SSLException if TLS fails
   * @throws IOException with a message for users
   */
  public static ClientLink dial(Endpoint endpoint, Settings settings) throws IOException {
    return dial(endpoint, settings, new DialState(DialState.Purpose.USE));
  }

  /**
   * Like {@link #dial(Endpoint, Settings)}, with state that is kept across attempts. Throws a
   * {@link NotLeaderException} if a replica refuses the client because it is not the leader.
   */
  public static ClientLink dial(Endpoint endpoint, Settings settings, DialState dialState)
      throws IOException {
    ClientHandshake.checkInterrupt();
    dialState.moveTicket = null;
    try (ClientHandshake handshake = new ClientHandshake(endpoint, settings, dialState)) {
      return link(handshake, dialState);
    } catch (IOException | ClientHandshake.Declined | MalformedException e) {
      throw failure(endpoint, e);
    }
  }

  /** Finishes a hello, with the transport that its endpoint asks for. */
  static ClientLink link(ClientHandshake handshake, DialState dialState)
      throws IOException, ClientHandshake.Declined {
    Endpoint endpoint = handshake.endpoint();
    if (endpoint.scheme().equals(CHOOSE)) {
      return choose(handshake, endpoint);
    }
    ClientLink link = handshake.take(endpoint.scheme());
    boolean plain = link.scheme().equals("tcp") && !(link instanceof TlsLink);
    if (plain
        && dialState.purpose == DialState.Purpose.USE
        && LogOnce.isNew("Faster than " + endpoint)) {
      suggestFaster(endpoint, handshake.ready().hints());
    }
    return link;
  }

  /**
   * Finishes a hello that a follower relays. A client that cannot reach the leader's port is
   * unlikely to reach its cards, so it takes TCP unless its URL demands another transport.
   */
  static ClientLink relayedLink(ClientHandshake handshake)
      throws IOException, ClientHandshake.Declined {
    String scheme = handshake.endpoint().scheme();
    return handshake.take(scheme.equals(CHOOSE) ? "tcp" : scheme);
  }

  /** Words a hello's failure for users, and keeps the types that callers tell apart. */
  static IOException failure(Endpoint endpoint, Exception cause) throws InterruptedIOException {
    String failed = "Cannot connect to " + endpoint + ": ";
    if (cause instanceof MalformedException) {
      return new IOException(
          failed + "it is not a Weft node; it sent " + cause.getMessage() + ". Check the port.",
          cause);
    } else if (cause instanceof SSLException tls) {
      return new SSLException(failed + explain(tls), tls);
    } else if (cause instanceof NotLeaderException referral) {
      return referral;
    } else if (cause instanceof LoginDeniedException) {
      return new LoginDeniedException("Cannot log in to " + endpoint + ": " + cause.getMessage());
    }
    ClientHandshake.checkInterrupt();
    return new IOException(failed + Printable.reason(cause), cause);
  }

  private static String explain(SSLException failure) {
    String reason = Printable.quote(Printable.reason(failure));
    if (failure.getCause() instanceof CertificateException) {
      return "the node's certificate is refused: "
          + reason
          + ". It must name the URL's host, be in date, and be trusted by trustStorePath.";
    }
    String advice = "";
    if (reason.contains("certificate")) {
      advice = " The node must trust a certificate in this client's keyStorePath.";
    } else if (reason.contains("handshake_failure")) {
      advice = " The node's log says why; it may need another cipher suite, or a keyStorePath.";
    }
    return "TLS failed: " + reason + "." + advice;
  }

  private static ClientLink choose(ClientHandshake handshake, Endpoint endpoint)
      throws IOException {
    StringBuilder whyNot = new StringBuilder();
    for (String scheme : FASTEST_FIRST) {
      try {
        ClientLink link =
            scheme.equals("tcp") ? handshake.takeTcpUntil(awaitedScheme()) : handshake.take(scheme);
        String outcome = "Connected to " + endpoint + " by " + scheme + ".";
        if (LogOnce.isNew(outcome)) {
          LOG.log(Level.INFO, outcome + whyNot);
        }
        return link;
      } catch (ClientHandshake.Declined e) {
        String reason = Printable.reason(e).strip().replaceAll("\\s+", " ");
        whyNot.append(" Not ").append(scheme).append(": ").append(reason);
        whyNot.append(reason.endsWith(".") ? "" : ".");
      }
    }
    throw new IOException("no transport works." + whyNot);
  }

  /** What a link that falls back to TCP waits for. Tests have shared memory stand in for RDMA. */
  private static String awaitedScheme() {
    return System.getProperty("weft.moveTo", "rdma");
  }

  private static void suggestFaster(Endpoint endpoint, String nodeHints) {
    TransportHints.sharedWith(nodeHints)
        .ifPresent(
            scheme ->
                LogOnce.LOG.log(
                    Level.INFO,
                    "Connected to %s. %s would be faster, since both ends have %s."
                        .formatted(
                            endpoint,
                            new Endpoint(CHOOSE, endpoint.host(), endpoint.port()),
                            scheme.equals("rdma") ? "RDMA" : "the same shared memory")));
  }
}

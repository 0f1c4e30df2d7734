package io.weft.core.hello;

import io.weft.core.codec.MalformedException;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The client's side of the hello: picks a transport and makes the link. Any thread may call. */
public final class Dialer {
  private static final Logger LOG = System.getLogger("io.weft.hello");
  private static final String CHOOSE = "weft";
  private static final List<String> FASTEST_FIRST = List.of("shm", "rdma", "tcp");
  private static final int MOST_REMEMBERED = 1024;
  private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

  private Dialer() {}

  /**
   * Connects to a node. Apart from resolving its name, {@link ClientSettings#CONNECT_TIMEOUT}
   * bounds reaching it, and again each transport that is tried.
   *
   * @throws InterruptedIOException if the thread is interrupted, which it stays
   * @throws IOException with a message for users
   */
  public static ClientLink dial(Endpoint endpoint, Settings settings) throws IOException {
    Call.checkInterrupt();
    String failed = "Cannot connect to " + endpoint + ": ";
    try (Call call = new Call(endpoint, settings.get(ClientSettings.CONNECT_TIMEOUT))) {
      return endpoint.scheme().equals(CHOOSE)
          ? choose(call, endpoint)
          : call.take(endpoint.scheme());
    } catch (MalformedException e) {
      throw new IOException(
          failed + "it is not a Weft node; it sent " + e.getMessage() + ". Check the port.", e);
    } catch (IOException | Call.Declined e) {
      Call.checkInterrupt();
      throw new IOException(failed + Printable.reason(e), e);
    }
  }

  private static ClientLink choose(Call call, Endpoint endpoint) throws IOException {
    StringBuilder whyNot = new StringBuilder();
    for (String scheme : FASTEST_FIRST) {
      try {
        ClientLink link = call.take(scheme);
        logOnce("Connected to " + endpoint + " by " + scheme + ".", whyNot);
        return link;
      } catch (Call.Declined e) {
        String reason = Printable.reason(e).strip().replaceAll("\\s+", " ");
        whyNot.append(" Not ").append(scheme).append(": ").append(reason);
        whyNot.append(reason.endsWith(".") ? "" : ".");
      }
    }
    throw new IOException("no transport works." + whyNot);
  }

  private static void logOnce(String outcome, CharSequence whyNot) {
    if (LOGGED.size() >= MOST_REMEMBERED) {
      LOGGED.clear();
    }
    if (LOGGED.add(outcome)) {
      LOG.log(Level.INFO, outcome + whyNot);
    }
  }
}

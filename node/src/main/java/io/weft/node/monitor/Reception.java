package io.weft.node.monitor;

import com.sun.net.httpserver.HttpExchange;
import io.weft.core.access.Account;
import io.weft.core.settings.Printable;
import io.weft.node.broker.Excerpt;
import io.weft.node.destination.Refusal;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which HTTP requests are answered, and for whom. Any thread may call. */
final class Reception {
  /** The hosts that no stranger's DNS can answer for. */
  private static final String UNBINDABLE =
      "localhost|[0-9]{1,3}(\\.[0-9]{1,3}){3}|\\[[0-9a-f:.]+\\]";

  private final @Nullable Pattern hosts;
  private final Logins logins;
  private final Visits visits;

  Reception(InetSocketAddress bind, Logins logins, Visits visits) {
    this.logins = logins;
    this.visits = visits;
    hosts =
        bind.getAddress().isLoopbackAddress()
            ? Pattern.compile(
                "(?i)(" + UNBINDABLE + "|" + Pattern.quote(bind.getHostString()) + ")(:[0-9]+)?")
            : null;
  }

  /**
   * A web page can have its own name resolve to loopback, and then read what is there. Its requests
   * still carry that name. Those without any come from no browser.
   */
  void screen(HttpExchange exchange) throws Rejection {
    for (String host : exchange.getRequestHeaders().getOrDefault("Host", List.of())) {
      if (hosts != null && !hosts.matcher(host).matches()) {
        throw new Rejection(
            403, "On loopback, the Host header must be localhost or an IP address.");
      }
    }
    if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      throw new Rejection(405, "Only GET and HEAD are answered.");
    }
  }

  /** The account of a visitor who may see some of the node's figures. */
  Account admit(HttpExchange exchange) throws Rejection, InterruptedException {
    Account account =
        logins.check(
            exchange.getRequestHeaders().getFirst("Authorization"),
            exchange.getRemoteAddress().getAddress());
    try {
      Excerpt.checkRight(account);
    } catch (Refusal e) {
      throw new Rejection(403, Printable.reason(e) + ".");
    }
    visits.admit();
    return account;
  }
}

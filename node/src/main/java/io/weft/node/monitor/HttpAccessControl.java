package io.weft.node.monitor;

import com.sun.net.httpserver.HttpExchange;
import io.weft.core.access.UserAccount;
import io.weft.core.settings.Printable;
import io.weft.node.access.Users;
import io.weft.node.admin.SnapshotFilter;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.AuditLog;
import io.weft.node.audit.Initiator;
import io.weft.node.destination.RefusedException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which HTTP requests are answered, and for whom. Any thread may call. */
final class HttpAccessControl {
  /** The host names that DNS rebinding cannot use: localhost and IP literals. */
  private static final String UNBINDABLE =
      "localhost|[0-9]{1,3}(\\.[0-9]{1,3}){3}|\\[[0-9a-f:.]+\\]";

  private final @Nullable Pattern hosts;
  private final HttpLogins logins;
  private final AuditLog audit;
  private final RequestThreads requestThreads;

  HttpAccessControl(InetSocketAddress bind, Users users, RequestThreads requestThreads) {
    logins = new HttpLogins(users);
    audit = users.audit();
    this.requestThreads = requestThreads;
    hosts =
        bind.getAddress().isLoopbackAddress()
            ? Pattern.compile(
                "(?i)(" + UNBINDABLE + "|" + Pattern.quote(bind.getHostString()) + ")(:[0-9]+)?")
            : null;
  }

  /**
   * Checks a request's method and, on loopback, its Host header, against DNS rebinding. A web page
   * can have its own name resolve to loopback, but its requests still carry that name. A request
   * with no Host header comes from no browser.
   */
  void screen(HttpExchange exchange) throws HttpStatusException {
    for (String host : exchange.getRequestHeaders().getOrDefault("Host", List.of())) {
      if (hosts != null && !hosts.matcher(host).matches()) {
        throw new HttpStatusException(
            403, "On loopback, the Host header must be localhost or an IP address.");
      }
    }
    if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      throw new HttpStatusException(405, "Only GET and HEAD are answered.");
    }
  }

  /**
   * Authenticates a request, and returns its account if that may see any of the node's statistics.
   */
  UserAccount admit(HttpExchange exchange) throws HttpStatusException, InterruptedException {
    UserAccount account =
        logins.check(
            exchange.getRequestHeaders().getFirst("Authorization"), exchange.getRemoteAddress());
    try {
      SnapshotFilter.checkRight(account);
    } catch (RefusedException e) {
      audit.recordRefusal(
          Initiator.http(account.name(), exchange.getRemoteAddress()),
          AuditEvent.of("access"),
          Printable.reason(e));
      throw new HttpStatusException(403, Printable.reason(e) + ".");
    }
    requestThreads.admit();
    return account;
  }
}

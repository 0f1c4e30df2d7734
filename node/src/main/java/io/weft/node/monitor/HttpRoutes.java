package io.weft.node.monitor;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.weft.core.access.UserAccount;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.settings.Printable;
import io.weft.node.admin.SnapshotFilter;
import io.weft.node.admin.SnapshotScope;
import io.weft.node.metric.Json;
import io.weft.node.metric.MetricTables;
import io.weft.node.metric.NodeMetric;
import io.weft.node.metric.ReplicaStatus;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Answers the paths of a node's HTTP endpoint. Any thread may call. */
final class HttpRoutes implements HttpHandler {
  /** The page gets at most so many rows in each list, and so many characters of their names. */
  private static final int PAGE_ROWS = 500;

  private static final int PAGE_LETTERS = 100_000;

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  private static final Map<String, Answer> FILES =
      Map.of(
          "/", file("status.html", "text/html"),
          "/status.css", file("status.css", "text/css"),
          "/status.js", file("status.js", "text/javascript"),
          "/charts.js", file("charts.js", "text/javascript"),
          "/format.js", file("format.js", "text/javascript"),
          "/replicas.js", file("replicas.js", "text/javascript"),
          "/partitions.js", file("partitions.js", "text/javascript"),
          "/icon.svg", file("icon.svg", "image/svg+xml"));

  private final String name;
  private final HttpAccessControl accessControl;
  private final Function<SnapshotScope, Optional<NodeSnapshot>> snapshots;

  private interface Body {
    void writeTo(Writer out) throws IOException;
  }

  private record Answer(int status, String type, Body body) {
    static Answer text(int status, String line) {
      return new Answer(status, "text/plain; charset=utf-8", out -> out.write(line + "\n"));
    }
  }

  HttpRoutes(
      String name,
      HttpAccessControl accessControl,
      Function<SnapshotScope, Optional<NodeSnapshot>> snapshots) {
    this.name = name;
    this.accessControl = accessControl;
    this.snapshots = snapshots;
  }

  private static Answer file(String resource, String type) {
    return new Answer(
        200,
        type + "; charset=utf-8",
        out -> {
          try (InputStream in =
              Objects.requireNonNull(HttpRoutes.class.getResourceAsStream(resource))) {
            out.write(new String(in.readAllBytes(), StandardCharsets.UTF_8));
          }
        });
  }

  /**
   * Answers a request. Throws if the response is incomplete, so that the server drops the
   * connection.
   */
  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try {
      send(answer(exchange), exchange);
    } catch (HttpStatusException e) {
      send(Answer.text(e.status, Printable.reason(e)), exchange);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The HTTP request was interrupted");
    }
  }

  private Answer answer(HttpExchange exchange) throws HttpStatusException, InterruptedException {
    accessControl.screen(exchange);
    String path = exchange.getRequestURI().getRawPath();
    if (path.equals("/health")) {
      return snapshots.apply(SnapshotScope.MACHINE).filter(HttpRoutes::isHealthy).isPresent()
          ? Answer.text(200, "ok")
          : Answer.text(503, "unavailable");
    }
    UserAccount account = accessControl.admit(exchange);
    return switch (path) {
      case "/metrics" -> metrics(SnapshotScope.MACHINE, account);
      case "/metrics/cluster" -> metrics(SnapshotScope.CLUSTER, account);
      case "/status.json" -> {
        Map<String, Object> tree =
            MetricTables.tree(
                look(SnapshotScope.CLUSTER, new SnapshotFilter(account, PAGE_ROWS, PAGE_LETTERS)));
        tree.put("name", name);
        yield new Answer(200, "application/json", out -> out.write(Json.line(tree)));
      }
      default ->
          FILES.getOrDefault(path, Answer.text(404, "The paths are /, /metrics and /health."));
    };
  }

  private Answer metrics(SnapshotScope scope, UserAccount account) throws HttpStatusException {
    NodeSnapshot seen = look(scope, new SnapshotFilter(account, Monitor.MOST_ROWS));
    return new Answer(200, PrometheusText.CONTENT_TYPE, out -> PrometheusText.write(seen, out));
  }

  /**
   * A partition without a majority does not fail a machine's check, since the other partitions'
   * clients must still reach the machine.
   */
  private static boolean isHealthy(NodeSnapshot snapshot) {
    boolean isAccepting = snapshot.metric(NodeMetric.ACCEPTING) > 0;
    return switch (ReplicaStatus.of(snapshot)) {
      case ALONE -> isAccepting && snapshot.partitions().stream().allMatch(Partition::up);
      case LEADING -> isAccepting;
      case PARTITIONED ->
          isAccepting
              && snapshot.replicas().stream()
                  .noneMatch(row -> row.self() && row.role() == Replica.Role.JOINING);
      case FOLLOWING -> true;
      case OUTSIDE, LEADERLESS -> false;
    };
  }

  private NodeSnapshot look(SnapshotScope scope, SnapshotFilter filter) throws HttpStatusException {
    return filter.of(
        snapshots
            .apply(scope)
            .orElseThrow(() -> new HttpStatusException(503, "The node's thread does not answer.")));
  }

  private static void send(Answer answer, HttpExchange exchange) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", answer.type());
    headers.set("Content-Security-Policy", POLICY);
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cross-Origin-Resource-Policy", "same-origin");
    headers.set("Cache-Control", "no-store");
    if (answer.status() == 401) {
      headers.set("WWW-Authenticate", "Basic realm=\"Weft\", charset=\"UTF-8\"");
    } else if (answer.status() == 405) {
      headers.set("Allow", "GET, HEAD");
    }
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(answer.status(), -1);
    } else {
      exchange.sendResponseHeaders(answer.status(), 0);
      Writer out =
          new BufferedWriter(
              new OutputStreamWriter(exchange.getResponseBody(), StandardCharsets.UTF_8));
      answer.body().writeTo(out);
      out.close();
    }
    exchange.close();
  }
}

package io.weft.it.startup;

import io.weft.client.io.NodeRotation;
import io.weft.client.io.RetryBackoff;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.rdma.path.PathCache;
import io.weft.rdma.path.PathKey;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/**
 * Clients that all start within a moment, in virtual time. The cache, the waits and the order of
 * the nodes are the product's classes; the fabric, the nodes and the loop of rounds are a model.
 */
final class Stampede {
  static final int CLIENTS = 1000;
  static final int CONNECTIONS_EACH = 4;

  private static final int START_MILLIS = 100;
  private static final int STAGGER_MILLIS = 10;
  private static final int HELLO_MILLIS = 1;
  private static final List<Endpoint> NODES =
      ConnectionUrl.parse("(rdma://a,rdma://b,rdma://c,rdma://d)").endpoints();

  enum Measure {
    CACHE,
    /** Without it, each round follows the last after the same wait. */
    BACK_OFF,
    OWN_PLACE
  }

  /**
   * What a start cost.
   *
   * @param busiestAtFirst the largest share of first tries that one node got, in percent
   * @param busiestAtLast the largest share of connections that one node was left with
   * @param split the clients whose connections ended at different nodes
   */
  record Outcome(
      int connected,
      int queries,
      int peakRate,
      int busiestAtFirst,
      int busiestAtLast,
      int split,
      long millis) {}

  private final Timeline time = new Timeline();
  private final RouteService service = new RouteService(time);
  private final List<Dial> dials = new ArrayList<>();
  private final Set<Measure> measures;
  private final SplittableRandom random;
  private final Settings settings;

  private Stampede(long seed, Set<Measure> measures) {
    this.measures = measures;
    random = new SplittableRandom(seed);
    Settings patient = Settings.DEFAULTS.with(ClientSettings.INITIAL_CONNECT_ATTEMPTS, "-1");
    Settings placed =
        patient.with(ClientSettings.RANDOMIZE, "" + measures.contains(Measure.OWN_PLACE));
    settings =
        measures.contains(Measure.BACK_OFF)
            ? placed
            : placed.with(ClientSettings.RETRY_INTERVAL_MULTIPLIER, "1");
  }

  static Outcome run(long seed, Set<Measure> measures) {
    return new Stampede(seed, measures).run();
  }

  private Outcome run() {
    for (int client = 0; client < CLIENTS; client++) {
      PathCache<Endpoint> cache =
          new PathCache<>(NODES.size(), Duration.ofMinutes(1), () -> time.now() * 1_000_000);
      long place = random.nextLong();
      int start = random.nextInt(START_MILLIS);
      for (int i = 0; i < CONNECTIONS_EACH; i++) {
        Dial dial = new Dial("client " + client, cache, place);
        dials.add(dial);
        time.after(start + random.nextInt(STAGGER_MILLIS), dial::round);
      }
    }
    int busiestAtFirst = busiestShare();
    time.runToEnd();
    Map<String, Set<Endpoint>> nodesByClient =
        dials.stream()
            .collect(
                Collectors.groupingBy(
                    dial -> dial.client,
                    Collectors.mapping(dial -> dial.nodes.current(), Collectors.toSet())));
    return new Outcome(
        (int) dials.stream().filter(dial -> dial.connected).count(),
        service.queries(),
        service.peakRate(),
        busiestAtFirst,
        busiestShare(),
        (int) nodesByClient.values().stream().filter(nodes -> nodes.size() > 1).count(),
        time.now());
  }

  private int busiestShare() {
    Map<Endpoint, Long> counts =
        dials.stream()
            .collect(Collectors.groupingBy(dial -> dial.nodes.current(), Collectors.counting()));
    return Math.round(100f * Collections.max(counts.values()) / dials.size());
  }

  /** One connection's tries. */
  private final class Dial {
    private final String client;
    private final PathCache<Endpoint> cache;
    private final NodeRotation nodes = new NodeRotation(NODES);
    private final RetryBackoff retries;
    private boolean connected;

    Dial(String client, PathCache<Endpoint> cache, long place) {
      this.client = client;
      this.cache = cache;
      nodes.begin(settings, place);
      RandomGenerator jitter = random.split();
      RandomGenerator longestWait = () -> -1L;
      retries =
          RetryBackoff.forFirstLink(
              settings, measures.contains(Measure.BACK_OFF) ? jitter : longestWait);
    }

    void round() {
      time.after(retries.next() + HELLO_MILLIS, () -> tryNode(nodes.size()));
    }

    private void tryNode(int left) {
      route(
          found -> {
            connected = found;
            if (found) {
              return;
            }
            nodes.advance();
            if (left > 1) {
              time.after(HELLO_MILLIS, () -> tryNode(left - 1));
            } else if (retries.hasNext()) {
              round();
            }
          });
    }

    private void route(Consumer<Boolean> then) {
      if (!measures.contains(Measure.CACHE)) {
        service.query(then);
        return;
      }
      Endpoint node = nodes.current();
      PathCache<Endpoint>.Share share = cache.lookUp(new PathKey(client, node.host(), 0xffff, 0));
      share.path().whenComplete((path, failure) -> then.accept(failure == null));
      if (share.mustAsk()) {
        service.query(
            found -> {
              if (found) {
                share.answer(node);
              } else {
                share.fail(new IOException("the route service is busy"));
              }
            });
      }
    }
  }
}

package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.core.message.Address;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.SubscriptionSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run: a node and its clients under faults, then in peace until all has drained, and then
 * through one more crash. Everything follows from the seed.
 *
 * <pre>
 * producers ─► inbound ─► two forwarders ─► outbound ─► a transacted consumer
 *           ─► global ──► an XA forwarder ─► direct ──► a receiver
 *           ─► direct
 * steady producers ─► solo ──► a receiver
 *                  ─► audited ─► a transacted consumer
 *                  ─► shared ─► two receivers
 *                  ─► ticks ─► plain subscribers
 * all that send ─► news ─► two durable subscriptions and a plain subscriber
 * a producer ─► alerts, which no store keeps ─► a plain subscriber
 * </pre>
 */
final class Simulation {
  private static final Address DIRECT = new Address(Address.Kind.QUEUE, "direct");
  private static final Address INBOUND = new Address(Address.Kind.QUEUE, "inbound");
  private static final Address OUTBOUND = new Address(Address.Kind.QUEUE, "outbound");
  private static final Address GLOBAL = new Address(Address.Kind.QUEUE, "global");
  private static final Address SOLO = new Address(Address.Kind.QUEUE, "solo");
  private static final Address AUDITED = new Address(Address.Kind.QUEUE, "audited");
  private static final Address SHARED = new Address(Address.Kind.QUEUE, "shared");
  private static final Address EXPIRED = new Address(Address.Kind.QUEUE, "ExpiryQueue");
  private static final Address TICKS = new Address(Address.Kind.TOPIC, "ticks");
  private static final Address NEWS = new Address(Address.Kind.TOPIC, "news");
  private static final Address ALERTS = new Address(Address.Kind.TOPIC, "alerts");

  private static final int FAULTY_MILLIS = 15_000;
  private static final int DRAINING_MILLIS = 300_000;

  /** Longer than any delay, freeze or time-out that the faults can have left behind. */
  private static final int SILENCE_MILLIS = 6000;

  private final List<Application> applications = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();
  private final List<Runnable> faults = new ArrayList<>();
  private final World world;
  private final History history;
  private final SimulatedNode node;
  private @Nullable Runnable aimed;
  private long aimedAt;

  private Simulation(long seed) throws IOException {
    world = new World(seed);
    world.isLinked = world.oneIn(2);
    history = new History(world);
    node = new SimulatedNode(world, seed % 3 == 0, seed % 5 == 0);
    for (int count = world.between(2, 5); count > 0; count--) {
      applications.add(new Application(world, history, node));
    }
    employActors();
    chooseFaults();
  }

  /** Returns what happened, or throws an error that says how to replay it. */
  static World run(long seed) {
    Simulation simulation = null;
    try {
      simulation = new Simulation(seed);
      return simulation.run();
    } catch (IOException | ClientException | RuntimeException | AssertionError e) {
      throw new AssertionError(
          "Seed "
              + seed
              + " failed. "
              + e.getMessage()
              + "\nReplay it with: mvn verify -Dquick -pl it -am -Dtest=SimulationTest -Dweft.seed="
              + seed,
          e);
    } finally {
      if (simulation != null) {
        simulation.applications.forEach(Application::endThreads);
      }
    }
  }

  private void employActors() {
    List<Address> entrances = List.of(DIRECT, INBOUND, GLOBAL, NEWS);
    employ(app -> new Producer(app, entrances));
    employ(app -> new Producer(app, List.of(world.anyOf(entrances))));
    employ(app -> new LocalTransactor(app, null, entrances));

    Source inbound = source(INBOUND, null).forOneMoreConsumer();
    employ(app -> new LocalTransactor(app, inbound, List.of(OUTBOUND, NEWS)));
    employ(app -> new LocalTransactor(app, inbound, List.of(OUTBOUND)));
    Source outbound = source(OUTBOUND, null);
    employ(app -> new LocalTransactor(app, outbound, List.of()));

    Source global = source(GLOBAL, null);
    Set<BranchId> log = new HashSet<>();
    employ(app -> new XaTransactor(app, global, List.of(DIRECT, NEWS), log));
    Source direct = source(DIRECT, null);
    employ(app -> new Receiver(app, direct));

    Source own = source(NEWS, new SubscriptionSpec(NEWS, "", false, true, false));
    Source shared = source(NEWS, new SubscriptionSpec(NEWS, "", false, true, true));
    applications.get(0).employ(app -> new Receiver(app, own));
    applications.get(1).employ(app -> new LocalTransactor(app, shared, List.of()));
    // An engine reports all its gaps to one listener, so each subscriber has its own application.
    int reader = world.between(1, applications.size() - 1);
    applications.get(reader).employ(app -> new Subscriber(app, NEWS));
    applications.get(world.between(0, reader - 1)).employ(app -> Subscriber.ofUnkept(app, ALERTS));
    employ(app -> new Producer(app, List.of(ALERTS, ALERTS, DIRECT)));
    employSteadyActors();
    employ(
        app ->
            new Undertaker(
                app,
                SimulatedNode.DEAD_LETTERS,
                message -> onDiscarded(Event.DEAD_LETTERED, message)));
    employ(app -> new Undertaker(app, EXPIRED, message -> onDiscarded(Event.EXPIRED, message)));
  }

  /** Their messages seldom need the node, so their direct paths last. */
  private void employSteadyActors() {
    if (world.oneIn(3)) {
      employ(app -> Producer.steady(app, TICKS));
      applications.stream()
          .limit(world.between(1, 3))
          .forEach(each -> each.employ(app -> new Subscriber(app, TICKS)));
      return;
    }
    Address queue = world.anyOf(List.of(SOLO, AUDITED, SHARED));
    for (int count = world.between(1, 2); count > 0; count--) {
      employ(app -> Producer.steady(app, queue));
    }
    Source source = source(queue, null);
    if (queue.equals(AUDITED)) {
      List<Address> onward = world.oneIn(2) ? List.of() : List.of(OUTBOUND);
      employ(app -> new LocalTransactor(app, source, onward));
      return;
    }
    employ(app -> new Receiver(app, source));
    if (queue.equals(SHARED)) {
      source.forOneMoreConsumer();
      employ(app -> new Receiver(app, source));
    }
  }

  private void onDiscarded(Event how, Sent message) {
    world.note(how, message);
    boolean mayBe =
        how == Event.EXPIRED ? message.hasExpired(world.millis()) : node.limitsDeliveries();
    world.check(mayBe, "A message was discarded without cause", message);
    sources.forEach(source -> source.onDiscarded(message));
  }

  private void employ(Function<Application, Actor> role) {
    world.anyOf(applications).employ(role);
  }

  private Source source(Address address, @Nullable SubscriptionSpec subscription) {
    Source source = new Source(world, history, address, subscription).forOneMoreConsumer();
    sources.add(source);
    return source;
  }

  /** Each run leaves some kinds out, so that one kind does not hide what another would show. */
  private void chooseFaults() {
    faults.add(() -> world.anyOf(applications).wire().ifPresent(Wire::cutSoon));
    List<List<Runnable>> kinds =
        List.of(
            List.of(
                () ->
                    world
                        .anyOf(applications)
                        .wire()
                        .ifPresent(wire -> wire.freeze(world.upTo(5000)))),
            List.of(() -> victim().crash(), () -> victim().crashInDiskWork()),
            List.of(() -> victim().stop()),
            List.of(() -> victim().freeze(world.upTo(4000))),
            List.of(() -> world.anyOf(applications).freeze(world.upTo(5000))),
            List.of(
                () -> disturbPeers(Wire::cutSoon),
                () -> disturbPeers(wire -> wire.freeze(world.upTo(3000)))),
            List.of(() -> victim().fillDisk()),
            List.of(() -> victim().slowDisk()),
            List.of(() -> victim().failNextSync()),
            List.of(() -> world.anyOf(applications).kill()));
    kinds.stream().filter(kind -> world.oneIn(2)).forEach(faults::addAll);
    if (node.isPartitioned && world.oneIn(2)) {
      faults.add(() -> node.calls.isolate(node.anyPartition()));
    }
    if (node.isPartitioned && !world.oneIn(3)) {
      int oneIn = world.anyOf(20, 100);
      applications.forEach(application -> aimAtCommitsOf(application, oneIn));
    }
    if (node.isReplicated) {
      List<Runnable> ofReplicas =
          List.of(
              () -> node.anyPartition().cutAllPower(),
              () -> node.anyPartition().anyReplica().isolate(world.between(100, 4000)),
              () -> node.anyPartition().anyReplica().loseNextAnswer());
      ofReplicas.stream().filter(fault -> !world.oneIn(3)).forEach(faults::add);
    }
  }

  /** Has a fault follow the start of some commits, since chance seldom hits their short steps. */
  private void aimAtCommitsOf(Application application, int oneIn) {
    List<Runnable> kinds =
        List.of(
            application::kill,
            () -> application.wire().ifPresent(Wire::cut),
            () -> victim().crash(),
            () -> {
              // Its parts then stay in doubt while its clients go on.
              Machine victim = victim();
              victim.crash();
              node.calls.isolate(victim.partition);
            });
    application.setCommitListener(
        () -> {
          if (aimed == null && world.oneIn(oneIn)) {
            aimed = world.anyOf(kinds);
            aimedAt = world.millis() + world.between(0, world.anyOf(20, 100));
          }
        });
  }

  private Machine victim() {
    return node.anyPartition().victim();
  }

  private void disturbPeers(Consumer<Wire> fault) {
    if (!world.peers.wires.isEmpty()) {
      fault.accept(world.anyOf(world.peers.wires));
    }
  }

  private World run() throws IOException, ClientException {
    int roundsPerFault = world.anyOf(100, 300, 1000);
    for (long end = world.millis() + FAULTY_MILLIS; world.millis() < end; ) {
      if (world.oneIn(roundsPerFault)) {
        world.anyOf(faults).run();
      }
      if (aimed != null && world.millis() >= aimedAt) {
        aimed.run();
        aimed = null;
      }
      round(3000);
    }
    world.quiet = true;
    drain();
    sources.forEach(Source::endDoubts);
    drain();
    world.commits.onRest();
    node.partitions.forEach(SimulatedPartition::cutAllPower);
    drain();
    return world;
  }

  private void round(int mostMicros) throws IOException, ClientException {
    world.advance(mostMicros);
    node.step();
    for (Application application : applications) {
      if (!world.oneIn(4)) {
        application.step();
      }
    }
  }

  private void drain() throws IOException, ClientException {
    long start = world.millis();
    Optional<String> unfinished;
    do {
      for (int i = 0; i < 200; i++) {
        round(10_000);
      }
      unfinished = unfinished(start);
    } while (unfinished.isPresent() && world.millis() < start + DRAINING_MILLIS);
    world.check(unfinished.isEmpty(), "It never came to rest", unfinished.orElse(""));
  }

  private Optional<String> unfinished(long since) {
    if (!node.isServing()
        || world.millis() < Math.max(since, history.lastArrival()) + SILENCE_MILLIS) {
      return Optional.of("messages keep arriving");
    }
    return applications.stream()
        .flatMap(application -> application.unfinished().stream())
        .findFirst()
        .or(() -> history.missing(node::hasKept).map(message -> "lost the " + message))
        .or(node::unfinished);
  }
}

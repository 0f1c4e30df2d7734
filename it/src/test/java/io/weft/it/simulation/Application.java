package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.IncomingMessage;
import io.weft.client.Provider;
import io.weft.client.engine.ClientMemory;
import io.weft.client.engine.Engine;
import io.weft.client.engine.EngineProbe;
import io.weft.client.engine.Engines;
import io.weft.client.session.NodeProvider;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Address;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client process: one connection's engine, and the actors that use it. It can die and return. */
final class Application {
  final World world;
  final History history;
  final SimulatedNode node;

  private final List<Function<Application, Actor>> roles = new ArrayList<>();
  private final List<Actor> actors = new ArrayList<>();
  private final List<Wire> wires = new ArrayList<>();
  private final Map<Integer, Wire> latestWires = new TreeMap<>();
  private final Map<Address, Consumer<String>> gapListeners = new HashMap<>();
  private final long[] nextDials = new long[SimulatedNode.MOST_PARTITIONS];
  private final Settings settings;

  /** Whether it sends through its first link, as if it had located every name there. */
  private final boolean misroutes;

  private @Nullable Engine engine;
  private SimulatedDriver driver;
  private Provider provider;
  private Runnable commitListener = () -> {};
  private long origin;
  private long nextTick;
  private long lostLinks;
  private long frozenUntil;

  Application(World world, History history, SimulatedNode node) {
    this.world = world;
    this.history = history;
    this.node = node;
    misroutes = node.isPartitioned && world.oneIn(4);
    settings =
        Settings.DEFAULTS
            .with(ClientSettings.CONNECTION_TTL, "" + world.anyOf(1500, 3000))
            .with(ClientSettings.CALL_TIMEOUT, "" + world.anyOf(2000, 30_000))
            .with(ClientSettings.DISK_FULL_TIMEOUT, "" + world.anyOf(0, 1000, 10_000))
            .with(ClientSettings.MIN_LARGE_MESSAGE_SIZE, "" + world.anyOf(0, 0, 1 << 20))
            .with(ClientSettings.CONSUMER_WINDOW_SIZE, "" + world.anyOf(0, 8192, 1 << 20));
  }

  /** Each life of the process has a new actor in this role. */
  void employ(Function<Application, Actor> role) {
    roles.add(role);
  }

  /** Hears of the gaps of its one subscriber to a topic. */
  void onGap(Address topic, Consumer<String> listener) {
    gapListeners.put(topic, listener);
  }

  private void reportGap(String reason) {
    gapListeners.entrySet().stream()
        .filter(each -> reason.contains(each.getKey().toString()))
        .forEach(each -> each.getValue().accept(reason));
  }

  Engines engines() {
    return Objects.requireNonNull(engine).engines();
  }

  /** How many of its links it has had to replace. */
  long lostLinks() {
    return lostLinks;
  }

  /** Call it before a send, which takes any route that is open. */
  void chooseRoute(Address to) throws ClientException {
    if (misroutes && engine.isUp()) {
      engine.routes().to(to);
    }
  }

  SimulatedDriver driver() {
    return driver;
  }

  Provider provider() {
    return provider;
  }

  /** The latest link to one of the partitions, whatever its state. */
  Optional<Wire> wire() {
    return Optional.ofNullable(latestWires.get(node.anyPartition().number));
  }

  /**
   * Whether the node has given up the link that a message came by, which the engine may not know
   * yet. A node that dies takes back nothing from a direct path, so such a message can still be
   * committed.
   */
  boolean isCutOffFrom(int partition, IncomingMessage message) {
    return Optional.ofNullable(latestWires.get(partition))
        .map(wire -> wire.node.isClosed() && !(wire.isOrphaned && EngineProbe.isDirect(message)))
        .orElse(true);
  }

  /** Tells that one of its threads is about to prepare or commit. */
  void onCommitting() {
    commitListener.run();
  }

  void setCommitListener(Runnable listener) {
    commitListener = listener;
  }

  /** Stops all of its threads for a while. */
  void freeze(int millis) {
    world.note(Event.CLIENT_FROZEN, millis);
    frozenUntil = world.millis() + millis;
  }

  void step() throws ClientException {
    if (world.millis() < frozenUntil) {
      return;
    }
    if (engine == null) {
      // Until then the dead process counts as a second consumer, and order is not promised.
      if (wires.stream().allMatch(wire -> wire.node.isClosed())) {
        wires.clear();
        latestWires.clear();
        gapListeners.clear();
        ClientMemory memory = new ClientMemory(world.anyOf(256 << 10, 256 << 20));
        origin = world.random.nextLong();
        engine = new Engine(settings, origin, world.wallClock(), world::nanos, memory);
        driver = new SimulatedDriver(engine, world);
      }
      return;
    }
    Engines engines = engines();
    if (engines.needsDial()) {
      engines.all().stream().filter(Engine::needsDial).forEach(this::dial);
    }
    if (world.nanos() >= nextTick) {
      nextTick = world.nanos() + Engine.TICK_NANOS;
      engines.tick();
    }
    engines.poll();
    if (provider == null && engine.isUp()) {
      provider = NodeProvider.on(driver);
      engines.all().forEach(each -> each.inboxes().onGap(this::reportGap));
      provider.start();
      roles.forEach(role -> actors.add(role.apply(this)));
    }
    for (Actor actor : actors) {
      actor.step();
    }
    driver.step();
    if (!world.oneIn(4)) {
      engines.flushAll();
    }
    engine.checkAlive();
  }

  private void dial(Engine down) {
    Throwable loss = down.lastLoss();
    if (loss != null && loss.getCause() instanceof MalformedException) {
      throw new AssertionError("The client could not understand the node", loss);
    }
    // A new connection asks for any partition.
    boolean isNew = down == engine && !down.hasOpened();
    int partition = isNew ? node.anyPartition().number : down.partition();
    if (world.millis() < nextDials[partition]) {
      return;
    }
    nextDials[partition] = world.millis() + world.upTo(300);
    node.accept(partition)
        .ifPresent(
            wire -> {
              wires.add(wire);
              lostLinks += latestWires.put(partition, wire) == null ? 0 : 1;
              down.connect(wire.client, node.isReplicated, Capabilities.OWN);
            });
  }

  void kill() {
    world.note(Event.CLIENT_KILLED, "");
    world.commits.onKilled(origin);
    boolean silently = world.oneIn(4);
    latestWires.values().forEach(wire -> wire.client.die(silently));
    actors.forEach(Actor::onDeath);
    actors.clear();
    engine = null;
    endThreads();
  }

  void endThreads() {
    if (driver != null) {
      driver.kill();
    }
    driver = null;
    provider = null;
  }

  private boolean isAnyLinkDown() {
    return engines().all().stream().anyMatch(each -> !each.isUp() && !each.isDormant());
  }

  /** What it is still busy with, if anything. */
  Optional<String> unfinished() {
    if (engine == null || isAnyLinkDown() || actors.size() < roles.size()) {
      return Optional.of("a client has no link");
    }
    return actors.stream()
        .filter(actor -> !actor.isIdle())
        .findFirst()
        .map(actor -> actor + " is waiting");
  }
}

package io.weft.it.replication;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.cli.config.SettingNames;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.it.TestNode;
import io.weft.it.durability.Folders;
import io.weft.jms.error.Errors;
import io.weft.node.journal.PartitionFolders;
import io.weft.node.metric.NodeMetric;
import io.weft.replication.Replica;
import io.weft.replication.folder.ReplicaFolder;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** Replicas in this JVM, each of which keeps its folder and ports when it is started again. */
final class Cluster implements AutoCloseable {
  /**
   * Below those that the system gives to outgoing connections, which would take a stopped one's.
   * Each of the JVMs that run side by side has a range of its own.
   */
  private static final int FIRST_PORT = 20_000 + Integer.getInteger("weft.fork", 0) % 4 * 2500;

  private static final AtomicInteger PORTS = new AtomicInteger(new Random().nextInt(2500));

  private final Map<String, Replica> running = new ConcurrentHashMap<>();
  private final Map<String, Integer> ports = new HashMap<>();
  private final Path folder;

  private List<String> options = List.of();
  private String listed = "abc";
  private String host = "127.0.0.1";

  Cluster(Path folder) {
    this.folder = folder;
  }

  /** Settings such as {@code replicaLogSize=1m}, for every replica that starts from now on. */
  void use(String... settings) {
    options = List.of(settings);
  }

  /** The replicas in the list that is given from now on, a letter for each. */
  void list(String names) {
    listed = names;
  }

  /** The address at which they serve clients. They talk to each other over loopback. */
  void serveAt(String address) {
    host = address;
  }

  private int port(String key) {
    return ports.computeIfAbsent(key, unused -> freePort());
  }

  private static int freePort() {
    while (true) {
      int port = FIRST_PORT + PORTS.incrementAndGet() % 2500;
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        continue;
      }
    }
  }

  String entry(String name) {
    return name + "=127.0.0.1:" + replicaPort(name);
  }

  int replicaPort(String name) {
    return port("of " + name);
  }

  String replicaList(String names) {
    return each(names).map(this::entry).collect(Collectors.joining(","));
  }

  private static Stream<String> each(String names) {
    return names.chars().mapToObj(Character::toString);
  }

  Path data(String name) {
    return folder.resolve(name);
  }

  InetSocketAddress address(String name) {
    return new InetSocketAddress(host, port(name));
  }

  String url(String names, String... more) {
    return each(names)
            .map(name -> "weft://" + host + ":" + port(name))
            .collect(Collectors.joining(",", "(", ")?receiveGrace=" + TestNode.PATIENCE_MILLIS))
        + Stream.of(more).map(option -> "&" + option).collect(Collectors.joining());
  }

  /** Those of a single node on a replica's folder. */
  Settings settings(String name, String... more) {
    Settings settings =
        Settings.DEFAULTS
            .with(NodeSettings.DATA, data(name).toString())
            .with(NodeSettings.SEGMENT_SIZE, "256k")
            .with(NodeSettings.DISK_LIMIT, "128m");
    for (String pair : String.join("&", more).split("&")) {
      for (Setting<?> setting : SettingNames.ALL) {
        if (pair.startsWith(setting.name() + "=")) {
          settings = settings.with(setting, pair.substring(setting.name().length() + 1));
        }
      }
    }
    return settings;
  }

  void start(String names, String... more) throws IOException {
    for (String name : each(names).toList()) {
      List<String> all =
          new ArrayList<>(List.of("name=" + name, "replicas=" + replicaList(listed)));
      all.addAll(options);
      all.addAll(List.of(more));
      running.put(name, Replica.start(settings(name, all.toArray(String[]::new)), address(name)));
    }
  }

  /** Starts the listed replicas, and waits until all of them may vote. */
  void form() throws IOException {
    start(listed);
    awaitLevel();
  }

  void stop(String names) {
    each(names).forEach(name -> running.remove(name).close());
  }

  /** Waits for a replica to stop by itself, and returns its failure, if any. */
  Throwable awaitEnd(String name) throws InterruptedException {
    return running.remove(name).awaitStop();
  }

  void wipe(String name) throws IOException {
    Folders.delete(data(name));
  }

  /** What a replica says of its node and its group. */
  NodeSnapshot look(String name, String... login) throws JMSException {
    ConnectionUrl url = ConnectionUrl.parse(url(name, login) + "&followLeader=false");
    EngineDriver client = Errors.get(() -> ThreadedDriver.connectForStats(url));
    try {
      return ((Reply.Snapshot) Errors.get(() -> client.call(new Request.GetSnapshot(10))))
          .snapshot();
    } finally {
      client.close();
    }
  }

  /** Waits until a replica leads, and every other that runs has caught up. Returns the leader. */
  String awaitLevel(String... login) {
    return eventually()
        .ignoreExceptions()
        .until(() -> levelLeader(login), leader -> !leader.isEmpty());
  }

  /** Waits until a replica serves clients, and returns it. */
  String awaitLeader() {
    return eventually()
        .ignoreExceptions()
        .until(() -> running.keySet().stream().filter(this::serves).findAny(), Optional::isPresent)
        .orElseThrow();
  }

  private boolean serves(String name) {
    return assertDoesNotThrow(() -> look(name)).metric(NodeMetric.DISK_LIMIT_BYTES) > 0;
  }

  private String levelLeader(String... login) throws JMSException {
    for (String name : running.keySet()) {
      NodeSnapshot seen = look(name, login);
      List<NodeSnapshot.Replica> up =
          seen.replicas().stream().filter(each -> running.containsKey(each.name())).toList();
      if (seen.metric(NodeMetric.DISK_LIMIT_BYTES) > 0
          && up.size() == running.size()
          && up.stream().allMatch(Cluster::isLevel)
          && running.keySet().stream().allMatch(this::isVoter)) {
        return name;
      }
    }
    return "";
  }

  static boolean isLevel(NodeSnapshot.Replica replica) {
    return replica.role() != NodeSnapshot.Replica.Role.JOINING
        && replica.lag() == 0
        && replica.silentMillis() < 500;
  }

  boolean isVoter(String name) {
    return isVoter(name, 0);
  }

  boolean isVoter(String name, int partition) {
    try {
      Path copy = PartitionFolders.of(data(name), partition);
      return Files.readString(copy.resolve("replica/membership")).contains("voter true");
    } catch (IOException notYet) {
      return false;
    }
  }

  Path logFolder(String name) {
    return data(name).resolve("replica/" + ReplicaFolder.GROUP + "/current");
  }

  /** Oldest first. */
  List<Path> logFiles(String name) throws IOException {
    try (Stream<Path> files = Files.list(logFolder(name))) {
      return files
          .filter(each -> each.getFileName().toString().startsWith("log_"))
          .sorted(
              Comparator.comparing(
                  each -> Long.valueOf(each.getFileName().toString().replaceAll("^\\D+|-.*", ""))))
          .toList();
    }
  }

  /** The listed replicas but one. */
  String others(String name) {
    return listed.replace(name, "");
  }

  /** The bytes of the files in a replica's folder whose paths have this in them. */
  long bytes(String name, String part) throws IOException {
    try (Stream<Path> files = Files.walk(data(name))) {
      return files
          .filter(each -> data(name).relativize(each).toString().contains(part))
          .mapToLong(each -> each.toFile().length())
          .sum();
    }
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMillis(2 * TestNode.PATIENCE_MILLIS));
  }

  @Override
  public void close() {
    running.values().parallelStream().forEach(Replica::close);
  }
}

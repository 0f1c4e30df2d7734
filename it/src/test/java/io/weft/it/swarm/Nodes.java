package io.weft.it.swarm;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The node or the replicas of one {@link Round}, each in a process of its own. */
final class Nodes implements AutoCloseable {
  /** Below the ports that the system gives to outgoing connections. */
  private static final AtomicInteger PORTS = new AtomicInteger(new Random().nextInt(2000));

  private final List<KillableNode> all = new ArrayList<>();
  private final List<Integer> httpPorts = new ArrayList<>();
  private final List<Integer> ports = new ArrayList<>();

  Nodes(Round round, Path folder) throws IOException {
    List<String> replicaList = new ArrayList<>();
    for (int i = 0; i < round.nodes(); i++) {
      replicaList.add("r" + i + "=127.0.0.1:" + freePort());
    }
    for (int i = 0; i < round.nodes(); i++) {
      ports.add(freePort());
      httpPorts.add(freePort());
      List<String> flags =
          new ArrayList<>(
              List.of("--max-delivery-attempts", "3", "--http-port", "" + httpPorts.get(i)));
      if (round.nodes() > 1) {
        flags.addAll(List.of("--name", "r" + i, "--replicas", String.join(",", replicaList)));
      }
      List<String> jvm =
          List.of(
              "-Xmx" + round.heapMib() + "m",
              "-XX:+Use" + round.collector() + "GC",
              "-XX:TieredStopAtLevel=1");
      all.add(
          new KillableNode(
              List.of(),
              ports.get(i),
              folder.resolve("node" + i),
              jvm,
              flags.toArray(String[]::new)));
    }
  }

  private static int freePort() {
    while (true) {
      int port = 30_000 + PORTS.incrementAndGet() % 2000;
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException taken) {
        continue;
      }
    }
  }

  int firstPort() {
    return ports.get(0);
  }

  String url(String scheme) {
    return all.stream().map(node -> node.url(scheme)).collect(Collectors.joining(",", "(", ")"));
  }

  void start() throws IOException {
    for (KillableNode node : all) {
      node.launch();
    }
    for (KillableNode node : all) {
      node.awaitReady();
    }
  }

  void kill() throws InterruptedException {
    for (KillableNode node : all) {
      node.kill();
    }
  }

  void assertRunning() {
    for (KillableNode node : all) {
      assertThat(node.isRunning()).as(() -> "a node is running, after: " + node.log()).isTrue();
    }
  }

  String logs() {
    return all.stream().map(KillableNode::log).collect(Collectors.joining("\n----\n"));
  }

  long liveHeap(int node) throws IOException {
    return all.get(node).liveHeap();
  }

  /** What a node's memory account says that it has in the heap. */
  long account(int node) throws IOException {
    try (InputStream page =
        URI.create("http://127.0.0.1:" + httpPorts.get(node) + "/metrics").toURL().openStream()) {
      return new String(page.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> line.startsWith("weft_heap_bytes "))
          .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(' ') + 1)))
          .findAny()
          .orElseThrow();
    }
  }

  @Override
  public void close() {
    all.forEach(KillableNode::close);
  }
}

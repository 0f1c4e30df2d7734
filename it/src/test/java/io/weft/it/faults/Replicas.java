package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Three real {@code weft node} processes, each in its namespace and with its folder. */
final class Replicas implements AutoCloseable {
  /** Where they call each other. */
  static final int PEER_PORT = 7660;

  private static final int CLIENT_PORT = 7650;

  private final Map<String, KillableNode> nodes = new HashMap<>();

  Replicas(Network network, Path folder) throws IOException {
    String group =
        Network.REPLICAS.stream()
            .map(name -> name + "=" + Network.address(name) + ":" + PEER_PORT)
            .collect(Collectors.joining(","));
    for (String name : Network.REPLICAS) {
      String[] flags = {
        "--name=" + name,
        "--replicas=" + group,
        "--bind=" + Network.address(name),
        "--allow-anonymous",
        "--replica-secret=0123456789abcdef",
        "--replica-log-size=4MiB",
        "--segment-size=1MiB",
        "--ring-size=64k",
        "--max-delivery-attempts=-1"
      };
      nodes.put(
          name,
          new KillableNode(
              network.launcher(name),
              CLIENT_PORT,
              folder.resolve(name),
              KillableNode.QUICK_START,
              flags));
    }
  }

  static String endpoint(String name) {
    return Network.address(name) + ":" + CLIENT_PORT;
  }

  static List<String> besides(String name) {
    return Network.REPLICAS.stream().filter(other -> !other.equals(name)).toList();
  }

  KillableNode get(String name) {
    return nodes.get(name);
  }

  /** Starts them side by side, and returns once all listen. */
  void start(List<String> names) throws IOException {
    for (String name : names) {
      get(name).launch();
    }
    for (String name : names) {
      get(name).awaitReady();
    }
  }

  void assertRunning(List<String> names) {
    assertThat(names)
        .as("the replicas that must be running")
        .allMatch(name -> get(name).isRunning());
  }

  @Override
  public void close() {
    nodes.values().forEach(KillableNode::close);
  }
}

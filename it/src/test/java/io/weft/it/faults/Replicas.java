package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Real {@code weft node} processes, each in its namespace and with its folder. */
final class Replicas implements AutoCloseable {
  /** Where they call each other. */
  static final int PEER_PORT = 7660;

  private static final int CLIENT_PORT = 7650;

  private final Map<String, KillableNode> nodes = new HashMap<>();

  Replicas(Shape shape, Network network, Path folder) throws IOException {
    List<String> jvmFlags = new ArrayList<>(KillableNode.QUICK_START);
    List<String> common =
        new ArrayList<>(
            List.of(
                "--replicas="
                    + shape.machines.stream().map(Replicas::entry).collect(Collectors.joining(",")),
                "--allow-anonymous",
                "--replica-secret=0123456789abcdef",
                "--segment-size=1MiB",
                "--ring-size=64k",
                "--max-delivery-attempts=-1"));
    if (shape == Shape.GROUP) {
      common.add("--replica-log-size=4MiB");
    } else {
      // A machine divides its heap and its log among up to six copies.
      jvmFlags.addAll(List.of("-Xms256m", "-Xmx512m"));
      common.add("--replica-log-size=24MiB");
      // These leave a small host more time for a machine that is starting.
      jvmFlags.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"));
      common.add("--wait-strategy=1us");
      common.add("--partitions=" + shape.partitions);
      common.add("--policies=" + Files.writeString(folder.resolve("policies"), Shape.policies()));
    }
    for (String name : shape.machines) {
      List<String> flags = new ArrayList<>(common);
      flags.addAll(List.of("--name=" + name, "--bind=" + Network.address(name)));
      nodes.put(
          name,
          new KillableNode(
              network.launcher(name),
              CLIENT_PORT,
              folder.resolve(name),
              jvmFlags,
              flags.toArray(String[]::new)));
    }
  }

  /** Its part of the setting {@code replicas}. */
  static String entry(String name) {
    return name + "=" + Network.address(name) + ":" + PEER_PORT;
  }

  static String endpoint(String name) {
    return Network.address(name) + ":" + CLIENT_PORT;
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

package io.weft.it.replication;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Replicas in JVMs of their own, which end at their first {@link OutOfMemoryError}. */
abstract class ProcessFixture extends GroupFixture {
  final Map<String, KillableNode> nodes = new TreeMap<>();

  void launch(String name, int heapMiB, List<String> launcher, String... moreFlags)
      throws IOException {
    List<String> jvm =
        List.of(
            "-Xmx" + heapMiB + "m",
            "-XX:+UseG1GC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError");
    String[] flags =
        Stream.concat(
                Stream.of(
                    "--name=" + name,
                    "--replicas=" + group.replicaList("abc"),
                    "--segment-size=8m"),
                Stream.of(moreFlags))
            .toArray(String[]::new);
    int port = group.address(name).getPort();
    nodes.put(name, own(new KillableNode(launcher, port, folder.resolve(name), jvm, flags)));
    nodes.get(name).launch();
  }

  String logOf(String name) {
    return KillableNode.endOf(folder.resolve(name).resolve("node.log"));
  }

  /** Waits until all run, and have all of the leader's log. */
  void awaitAllLevel() {
    try {
      Cluster.eventually()
          .ignoreExceptions()
          .failFast(() -> !nodes.values().stream().allMatch(KillableNode::isRunning))
          .until(() -> nodes.keySet().stream().anyMatch(this::leadsALevelGroup));
    } catch (RuntimeException e) {
      throw new AssertionError(nodes.keySet().stream().map(this::logOf).toList().toString(), e);
    }
  }

  /** The leader of a group that has been level. */
  String leader() {
    return Cluster.eventually()
        .ignoreExceptions()
        .until(
            () -> nodes.keySet().stream().filter(this::leadsALevelGroup).findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  private boolean leadsALevelGroup(String name) {
    List<NodeSnapshot.Replica> rows = assertDoesNotThrow(() -> group.look(name)).replicas();
    return rows.stream()
            .anyMatch(row -> row.self() && row.role() == NodeSnapshot.Replica.Role.LEADER)
        && rows.stream().allMatch(Cluster::isLevel);
  }
}

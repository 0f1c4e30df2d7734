package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.cli.Main;
import io.weft.cli.WeftProcess;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.wait.Quietly;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code it/upgrade} builds the earlier commit, and runs this with its class path. */
@Tag("waiting")
@EnabledIfSystemProperty(named = "weft.earlier", matches = ".+")
class RollingUpgradeTest extends GroupFixture {
  private static final String EARLIER = System.getProperty("weft.earlier");

  private final Map<String, WeftProcess> replicas = new HashMap<>();

  @AfterEach
  void stopReplicas() {
    replicas.values().forEach(Quietly::close);
  }

  private void start(String name, String classPath) throws IOException {
    WeftProcess replica =
        WeftProcess.java(
            classPath,
            Main.class,
            "node",
            "--name=" + name,
            "--replicas=" + group.replicaList("abc"),
            "--replica-secret=0123456789abcdef",
            "--segment-size=256k",
            "--port=" + group.address(name).getPort(),
            "--data=" + group.data(name));
    replicas.put(name, replica);
    replica.url();
  }

  /** The leader, once it hears from every replica and none is far behind. */
  private String awaitSound() {
    return Cluster.eventually()
        .ignoreExceptions()
        .until(
            () -> replicas.keySet().stream().filter(this::leadsASoundGroup).findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  private boolean leadsASoundGroup(String name) {
    List<NodeSnapshot.Replica> rows = assertDoesNotThrow(() -> group.look(name)).replicas();
    return rows.stream()
            .anyMatch(row -> row.self() && row.role() == NodeSnapshot.Replica.Role.LEADER)
        && rows.stream()
            .allMatch(
                row ->
                    row.role() != NodeSnapshot.Replica.Role.JOINING
                        && row.lag() < 10
                        && row.silentMillis() < 500);
  }

  private static void awaitProgress(WeftProcess load) throws IOException {
    long before = load.out().lines().count();
    Cluster.eventually()
        .until(() -> !load.process.isAlive() || load.out().lines().count() > before + 1);
    assertThat(load.process.isAlive()).as(load.err()).isTrue();
  }

  /**
   * With the leader last, as the manual says; and first, so that releases lead each other both
   * ways.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void earlierClientsLoseNothingWhileTheirReplicasAreUpgradedOneAtATime(boolean isLeaderLast)
      throws Exception {
    for (String name : List.of("a", "b", "c")) {
      start(name, EARLIER);
    }
    String leader = awaitSound();
    Path stop = folder.resolve("stop");
    String ofLoad =
        Path.of(UpgradeLoad.class.getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString();
    WeftProcess load =
        own(
            WeftProcess.java(
                EARLIER + File.pathSeparator + ofLoad,
                UpgradeLoad.class,
                group.url("abc"),
                stop.toString()));
    awaitProgress(load);

    for (String name :
        (isLeaderLast ? group.others(leader) + leader : leader + group.others(leader)).split("")) {
      replicas.remove(name).close();
      awaitProgress(load);
      start(name, WeftProcess.TEST_CLASS_PATH);
      awaitSound();
      awaitProgress(load);
      send(group.url("abc"), QUEUE, "by today's client, after " + name);
    }
    Files.createFile(stop);

    assertThat(load.success().lines()).last().asString().matches("all \\d+, and then null");
    assertThat(drain(group.url("a"))).hasSize(3);
    System.out.println(
        "The earlier client had " + load.out().lines().reduce("", (earlier, line) -> line));
  }
}

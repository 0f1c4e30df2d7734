package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.cli.WeftProcess;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three machines and three partitions, of which each machine has two. */
@Tag("waiting")
class ClusterOperationsTest extends PartitionedFixture {
  private final AtomicInteger confirmed = new AtomicInteger();
  private volatile boolean isOver;

  private static Weft.Outcome run(String url, String... arguments) {
    return new Weft().with("WEFT_URL", url).run(arguments);
  }

  private Void commitToAll() {
    try (JMSContext context =
        new WeftConnectionFactory(group.url("abc")).createContext(JMSContext.SESSION_TRANSACTED)) {
      while (!isOver) {
        for (int partition = 0; partition < 3; partition++) {
          context.createProducer().send(queueIn(partition), "" + confirmed.get());
        }
        context.commit();
        confirmed.incrementAndGet();
      }
    }
    return null;
  }

  @Test
  void aBackupUnderLoadIsOneMomentOfAllPartitionsAndFoundsAnotherCluster() throws Exception {
    form("abc", 3, 2);
    awaitLeaders("a", "abc");
    Path backup = folder.resolve("backup");
    Background<Void> load = Background.start(this::commitToAll);
    int before;
    try {
      Cluster.eventually().until(() -> load.isDone() || confirmed.get() > 10);
      before = confirmed.get();
      run(group.url("c"), "backup", "" + backup).success();
    } finally {
      isOver = true;
    }
    load.result();
    group.stop("abc");

    Cluster next = own(new Cluster(Files.createDirectory(folder.resolve("next"))));
    Files.move(backup, next.data("b"));
    next.use("electionTimeout=250");
    next.start("abc");

    Cluster.eventually()
        .untilAsserted(
            () -> {
              List<String> first = run(next.url("abc"), "browse", "in0").success().lines().toList();
              assertThat(first)
                  .hasSizeGreaterThanOrEqualTo(before)
                  .isEqualTo(IntStream.range(0, first.size()).mapToObj(i -> "" + i).toList());
              for (String other : List.of("in1", "in2")) {
                assertThat(run(next.url("abc"), "browse", other).success().lines())
                    .isEqualTo(first);
              }
            });
  }

  @Test
  void anyMachineShowsAllPartitionsAndWhichOfThemAreDown() throws Exception {
    form("abc", 3, 2);
    awaitLeaders("a", "abc");
    IntStream.range(0, 3).forEach(each -> send(group.url("a"), queueIn(each), "one", "two"));
    for (String asked : List.of("a", "b", "c")) {
      Cluster.eventually()
          .untilAsserted(
              () ->
                  assertThat(run(group.url(asked, "followLeader=false"), "stat").success())
                      .contains("0  \"in0\"", "1  \"in1\"", "2  \"in2\"", "(leader)")
                      .doesNotContain("DOWN"));
    }
    List<Partition> partitions = awaitLevel("a", 3, 2);
    Partition survivor = partitions.get(2);
    String asked = holders(survivor).substring(0, 1);
    String stopped = "abc".replaceAll("[" + holders(survivor) + "]", "");

    group.stop(stopped);

    Cluster.eventually()
        .untilAsserted(
            () ->
                assertThat(run(group.url(asked), "stat").success())
                    .containsPattern("(?m)^DOWN +0 ")
                    .containsPattern("(?m)^DOWN +1 ")
                    .contains("2  \"in2\""));
    assertThat(run(group.url(asked), "purge", "in2").success()).startsWith("Purged 2 ");
    String impatient = group.url(asked, "reconnectTimeout=300", "connectTimeout=1000");
    Cluster.eventually()
        .untilAsserted(
            () ->
                assertThat(run(impatient, "backup", "" + folder.resolve("backup")).failure(1))
                    .contains("Cannot back up partition 0"));
    try (WeftProcess check = WeftProcess.weft("journal", "check", "" + group.data(stopped))) {
      assertThat(check.success())
          .contains("Partition 1: The journal is sound", "Partition 2: This replica has no copy");
    }
  }
}

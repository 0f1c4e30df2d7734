package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.jms.Background;
import io.weft.node.Node;
import io.weft.node.journal.PartitionFolders;
import jakarta.jms.JMSRuntimeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("waiting")
class PartitionedClusterTest extends PartitionedFixture {
  @Test
  void leadsAreSpreadAgainAfterAFailureAndAnOperatorCanPinOne() throws Exception {
    form("abc", 6, 3);
    awaitLeaders("a", "aabbcc");
    ForwardingLoad load = own(new ForwardingLoad(group.url("abc"), queueIn(1), queueIn(2)));
    load.awaitProgress();

    String failed = leaders("a").substring(1, 2);
    String others = group.others(failed);
    group.stop(failed);
    load.awaitProgress();
    awaitLeaders(others.substring(1), others.repeat(3));
    group.start(failed);
    awaitLeaders("a", "aabbcc");

    String next = leaders("a").charAt(2) == 'b' ? "c" : "b";
    assertThat(replica("abc", "lead", next, "--partition", "2").success()).contains(next);
    load.awaitProgress();
    assertThat(leaders("a").substring(2, 3)).isEqualTo(next);
    assertThat(replica("a").success()).contains("pinned to lead 2", "(leader)");
    replica("abc", "balance").success();
    assertThat(replica("abc", "lead", "z").failure(1)).contains("There is no replica \"z\"");
    assertThat(replica("abc", "partitions", "5").failure(1)).contains("never falls");
    List<String> sent = load.finish();
    assertThat(drain(group.url("a"), 2)).isEqualTo(sent);
  }

  @Test
  void machinesAndPartitionsAreAddedAndAMachineIsRemovedUnderLoad() throws Exception {
    form("abc", 2, 3);
    ForwardingLoad load = own(new ForwardingLoad(group.url("a"), queueIn(0), queueIn(1)));
    assertThat(replica("abc", "add", group.entry("d")).failure(1)).contains("does not answer");
    group.list("abcd");
    group.start("d");
    assertThat(replica("abc", "add", group.entry("d")).success())
        .contains(group.replicaList("abcd"));
    load.awaitProgress();
    replica("abc", "partitions", "4").success();
    send(group.url("d"), queueIn(3), "in a new partition");
    awaitOnlyOnHolders("abcd", awaitLevel("d", 4, 3));

    assertThat(replica("abcd", "remove", "a").success()).contains(" " + group.replicaList("bcd"));
    assertThat(group.awaitEnd("a")).isNull();
    load.awaitProgress();
    assertThat(awaitLevel("d", 4, 3)).map(PartitionedFixture::holders).containsOnly("bcd");
    assertThat(group.bytes("a", "journal-")).isZero();
    assertThatIOException()
        .isThrownBy(() -> group.start("a"))
        .withMessageContaining("has been removed");
    List<String> sent = load.finish();
    assertThat(drain(group.url("d"), 1)).isEqualTo(sent);
    assertThat(drain(group.url("b"), 3)).containsExactly("in a new partition");
  }

  @Test
  void withoutTheFirstPartitionTheOthersGoOnAndRestart() throws Exception {
    form("abc", 3, 1);
    String leaders = leaders("a");
    String first = leaders.substring(0, 1);
    String second = leaders.substring(1, 2);
    String third = leaders.substring(2);
    IntStream.range(0, 3).forEach(each -> send(group.url(third), queueIn(each), "before"));

    group.stop("abc");
    group.start(second + third);
    send(group.url(third), queueIn(1), "without it");
    assertThat(drain(group.url(third), 1)).containsExactly("before", "without it");
    assertThat(leaders(second)).isEqualTo("-" + second + third);
    String impatient = group.url(third, "reconnectTimeout=300", "sendTimeout=300");
    assertThatThrownBy(() -> send(impatient, queueIn(0), "refused"))
        .isInstanceOf(JMSRuntimeException.class);

    group.start(first);
    assertThat(drain(group.url(second), 0)).containsExactly("before");
  }

  @Test
  void aGroupWithOnePartitionGetsMoreAndAnEmptiedMachineFoundsNone() throws Exception {
    group.use(policies());
    group.form();
    send(group.url("abc"), queueIn(0), "in the only one");
    replica("abc", "partitions", "3").success();
    awaitLevel("a", 3, 3);
    String founder = leaders("a").substring(1, 2);
    String large = "x".repeat(3 << 20);
    send(group.url("abc"), queueIn(1), large);
    Path layout = group.data(founder).resolve("replica/layout");
    String before = Files.readString(layout);

    group.stop(founder);
    group.wipe(founder);
    group.start(founder);
    awaitLevel(founder, 3, 3);

    assertThat(layout).hasContent(before);
    assertThat(group.data(founder).resolve("replica/membership")).content().startsWith("format 3");
    assertThat(drain(group.url(founder), 0)).containsExactly("in the only one");
    assertThat(drain(group.url(founder), 1)).containsExactly(large);
  }

  @Test
  void aMachineRelaysToAPartitionThatItLacksAndACopyMovesNoFasterThanTheRate() throws Exception {
    group.list("ab");
    group.use(
        "partitions=2",
        "copies=1",
        "replicaMoveRate=4m",
        "replicaLogSize=2m",
        "advertise=127.0.0.1:" + group.replicaPort("nobody"),
        policies());
    group.start("ab");
    awaitLevel("a", 2, 1);
    assertThat(leaders("a")).isEqualTo("ab");
    String[] texts = Collections.nCopies(16, "x".repeat(1 << 20)).toArray(String[]::new);
    send(group.url("a"), queueIn(1), texts);
    Cluster.eventually().ignoreExceptions().until(() -> group.bytes("b", "/sm/") > 13 << 20);

    long began = System.nanoTime();
    replica("a", "copies", "2").success();

    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofSeconds(3));
    awaitLevel("a", 2, 2);
    replica("a", "lead", "a", "--partition", "1").success();
    assertThat(drain(group.url("b"), 1)).hasSize(texts.length);
  }

  /** The messages are too recent to be in a snapshot, and too few for the log to be trimmed. */
  @Test
  void theLogThatFollowsACopysSnapshotMovesNoFasterThanTheRate() throws Exception {
    group.list("ab");
    group.use("partitions=2", "copies=1", "replicaMoveRate=4m", policies());
    group.start("ab");
    awaitLevel("a", 2, 1);
    String[] texts = Collections.nCopies(200, "x".repeat(64 << 10)).toArray(String[]::new);
    send(group.url("a"), queueIn(1), texts);

    long began = System.nanoTime();
    replica("a", "copies", "2").success();

    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofSeconds(2));
    awaitLevel("a", 2, 2);
    replica("a", "lead", "a", "--partition", "1").success();
    assertThat(drain(group.url("a"), 1)).hasSize(texts.length);
  }

  /** The next leader's snapshot is ahead of the new copy, so it sends only entries of its log. */
  @Test
  void aMoveGoesOnUnderAnotherLeaderWithTheSnapshotThatTheFirstHasSent() throws Exception {
    group.list("abcd");
    group.use("partitions=2", "replicaMoveRate=4m", policies());
    group.start("abcd");
    awaitLevel("a", 2, 3);
    String joiner =
        Stream.of("a", "b", "c", "d")
            .filter(each -> Files.notExists(secondPartitionOf(each)))
            .findAny()
            .orElseThrow();
    String[] texts = Collections.nCopies(40, "x".repeat(1 << 20)).toArray(String[]::new);
    send(group.url("abcd"), queueIn(1), texts);
    String leader = leaders("a").substring(1);
    Background<String> copying = Background.start(() -> replica(joiner, "copies", "4").success());
    // Wait for the followers' next snapshots. The leader takes none while a copy catches up.
    for (char holder : group.others(joiner).replace(leader, "").toCharArray()) {
      Cluster.eventually()
          .ignoreExceptions()
          .until(() -> group.bytes("" + holder, "/sm/") > 30 << 20);
    }

    group.stop(leader);
    group.start(leader);

    awaitLevel(joiner, 2, 4);
    copying.result();
    replica(joiner, "lead", joiner, "--partition", "1").success();
    assertThat(drain(group.url("abcd"), 1)).hasSize(texts.length);
  }

  private Path secondPartitionOf(String name) {
    return PartitionFolders.of(group.data(name), 1);
  }

  @Test
  void moreThanNineReplicasNeedSeveralPartitions() throws Exception {
    group.list("abcdefghij");
    assertThatIOException().isThrownBy(() -> group.start("a")).withMessageContaining("at most 9");
    group.start("a", "partitions=2");
  }

  @Test
  void aSingleNodesPartitionsFoundAClusterAndSpreadOverIt() throws Exception {
    try (Node single =
        Node.start(group.settings("c", "partitions=3", policies()), group.address("c"))) {
      String url = "weft://127.0.0.1:" + single.address().getPort();
      IntStream.range(0, 3).forEach(each -> send(url, queueIn(each), "in " + each));
    }
    group.use("copies=2", "electionTimeout=250");
    group.start("abc");

    Cluster.eventually().until(() -> Files.exists(group.data("c").resolve("replica/layout")));
    Cluster.eventually()
        .until(
            () ->
                awaitLevel("a", 3, 2).stream().filter(each -> holders(each).contains("c")).count()
                    == 2);
    for (int partition = 0; partition < 3; partition++) {
      assertThat(drain(group.url("a"), partition)).containsExactly("in " + partition);
    }
  }
}

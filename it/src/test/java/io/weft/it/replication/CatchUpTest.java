package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.cli.WeftProcess;
import io.weft.it.TestNode;
import io.weft.it.durability.Folders;
import io.weft.node.Node;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("waiting")
class CatchUpTest extends GroupFixture {
  @Test
  void snapshotsBoundTheLogAndBringBackAReplicaThatHasMissedIt() throws Exception {
    group.use("replicaLogSize=1m", "memoryLimit=4m");
    group.form();
    String leader = group.awaitLevel();
    String absent = group.others(leader).substring(0, 1);
    group.stop(absent);

    List<String> sent = fill(group.url("abc"), 200);
    for (String each : group.others(absent).split("")) {
      Cluster.eventually().ignoreExceptions().until(() -> group.bytes(each, "/log_") < 2 << 20);
    }
    group.start(absent);
    makeLeader(absent);

    assertThat(drain(group.url("abc"))).isEqualTo(sent);
    Cluster.eventually().ignoreExceptions().until(() -> group.bytes(absent, "journal-") < 2 << 20);
  }

  @Test
  void aReplicaThatDiedBetweenGettingASnapshotAndDroppingItsLogGoesOn() throws Exception {
    group.use("replicaLogSize=1m");
    group.form();
    String leader = group.awaitLevel();
    String absent = group.others(leader).substring(0, 1);

    group.stop(absent);
    Path open = group.logFiles(absent).get(0);
    byte[] old = Files.readAllBytes(open);
    List<String> sent = fill(group.url("abc"), 40);
    Cluster.eventually().ignoreExceptions().until(() -> group.bytes(leader, "/log_") < 2 << 20);
    group.start(absent);
    group.awaitLevel();
    group.stop(absent);

    for (Path each : group.logFiles(absent)) {
      Files.delete(each);
    }
    Files.write(open, old);
    send(group.url("abc"), TestNode.queue("aside"), "after the snapshot");
    group.start(absent);

    makeLeader(absent);
    assertThat(drain(group.url("abc"))).isEqualTo(sent);
  }

  @Test
  void anEmptyReplacementCatchesUpWhileNothingIsSent() throws Exception {
    group.form();
    List<String> sent = fill(group.url("abc"), 20);
    String replaced = group.others(group.awaitLevel()).substring(0, 1);
    group.stop(replaced);
    group.wipe(replaced);

    group.start(replaced);
    makeLeader(replaced);

    assertThat(drain(group.url("abc"))).isEqualTo(sent);
  }

  @Test
  void anEmptyReplacementHelpsNoOneToLeadWhoLacksWhatItHadConfirmed() throws Exception {
    group.form();
    String leader = group.awaitLevel();
    String behind = group.others(leader).substring(0, 1);
    String wiped = group.others(leader).substring(1);
    group.stop(behind);
    send(group.url("abc"), QUEUE, "on two disks");
    group.stop(wiped + leader);
    group.wipe(wiped);

    group.start(behind + wiped);
    awaitLogged("the replica " + wiped, "does not vote until it has caught up");
    assertThatThrownBy(() -> connect(group.url("abc", "reconnectTimeout=1500")))
        .hasMessageContaining("knows no leader");
    group.start(leader);

    assertThat(drain(group.url("abc"))).containsExactly("on two disks");
  }

  @Test
  void aGroupThatWasStoppedWholeComesBackThoughACrashToreEachLog() throws Exception {
    group.form();
    send(group.url("abc"), QUEUE, "one", "two");
    group.stop("abc");
    for (String name : List.of("a", "b", "c")) {
      try (Stream<Path> files = Files.walk(group.data(name))) {
        Path log =
            files.filter(each -> each.toString().contains("inprogress")).findAny().orElseThrow();
        // A length and part of an entry, in the zeros that the file is grown by.
        Files.write(
            log, Arrays.copyOf(new byte[] {100, 8, 1, 16}, 4096), StandardOpenOption.APPEND);
      }
    }

    group.list("");
    group.start("abc");

    assertThat(drain(group.url("abc"))).containsExactly("one", "two");
  }

  @Test
  void aSingleNodesDataBecomesTheGroupsAndItsClientsCarryOn() throws Exception {
    Node single = Node.start(group.settings("c"), group.address("c"));
    List<String> sent = new ArrayList<>(fill(group.url("c"), 10));
    Session session = connect(group.url("abc")).createSession();
    single.close();

    group.start("cab");
    session.createProducer(QUEUE).send(session.createTextMessage("to the group"));
    sent.add("to the group");
    group.awaitLevel();
    group.stop("c");

    assertThat(drain(group.url("abc"))).isEqualTo(sent);
  }

  @Test
  void aReplicasFolderServesASingleNodeOnlyOnceItHasLeftTheGroup() throws Exception {
    group.list("a");
    group.form();
    send(group.url("a"), QUEUE, "kept");
    group.stop("a");

    assertThatThrownBy(() -> Node.start(group.settings("a"), group.address("a")))
        .hasMessageContaining("is a replica's");
    assertThat(journal("check")).contains("is sound", "log of changes has not been checked");
    assertThat(journal("salvage"))
        .contains("may lack the group's latest changes")
        .doesNotContain("Nothing was lost");
    Folders.delete(group.data("a").resolve("replica"));
    own(Node.start(group.settings("a"), group.address("a")));

    assertThat(drain(group.url("a"))).containsExactly("kept");
  }

  private String journal(String action) throws Exception {
    try (WeftProcess run = WeftProcess.weft("journal", action, group.data("a").toString())) {
      return run.success();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "journal, lost its journal",
    "sm, lost its snapshot",
    "current, lost its log",
    "membership, is missing"
  })
  void aFolderThatHasLostAPartIsRefused(String part, String reason) throws Exception {
    group.list("a");
    group.use("electionTimeout=100");
    group.form();
    group.stop("a");
    try (Stream<Path> files = Files.walk(group.data("a"), part.equals("journal") ? 1 : 3)) {
      for (Path each :
          files.filter(file -> file.getFileName().toString().startsWith(part)).toList()) {
        Folders.delete(each);
      }
    }

    assertThatThrownBy(() -> group.start("a")).hasMessageContaining(reason);
  }
}

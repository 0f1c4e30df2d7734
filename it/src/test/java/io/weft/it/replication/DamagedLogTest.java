package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.durability.Folders;
import io.weft.node.ReplicaFrontEnd;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("waiting")
class DamagedLogTest extends GroupFixture {
  private static final String[] CONFIRMED = {"first of three", "second", "third of three"};

  private String leader;
  private String witness;
  private String behind;

  @BeforeEach
  void hurry() {
    group.use("electionTimeout=200");
  }

  private static void copy(Path from, Path to, String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = from.relativize(file).toString();
        if (name.matches(pattern)) {
          Files.createDirectories(to.resolve(name).getParent());
          Files.copy(file, to.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
  }

  private static int indexOf(Path file, String text) throws IOException {
    return Files.readString(file, StandardCharsets.ISO_8859_1).indexOf(text);
  }

  private boolean journalHas(String name, String text) throws IOException {
    return indexOf(group.data(name).resolve("journal-000000000001.log"), text) >= 0;
  }

  private void flipBitInLog(String name, String text) throws IOException {
    Path open = group.logFiles(name).get(group.logFiles(name).size() - 1);
    byte[] bytes = Files.readAllBytes(open);
    bytes[indexOf(open, text)] ^= 1;
    Files.write(open, bytes);
  }

  /** Leaves all stopped, with messages that only the leader and the witness have. */
  private void confirmOnTwo(Path earlierWitness) throws IOException {
    group.form();
    witness = group.others(group.awaitLevel()).substring(0, 1);
    group.stop(witness);
    copy(group.data(witness), earlierWitness, ".*");
    group.start(witness);
    // It may have won an election meanwhile, which makes no difference to what it holds.
    String now = group.awaitLevel();
    behind = group.others(witness).replace(now, "").substring(0, 1);
    leader = group.others(witness).replace(behind, "");
    group.stop(behind);
    send(group.url("abc"), QUEUE, CONFIRMED);
    Cluster.eventually()
        .until(() -> journalHas(witness, CONFIRMED[2]) && journalHas(leader, CONFIRMED[2]));
    group.stop(witness + leader);
  }

  /** Either record is enough, so the other is put back as a crash could have left it. */
  @ParameterizedTest
  @ValueSource(strings = {"replica/synced", "journal.*|.*/sm/.*"})
  void aReplicaWhoseLogHasLostConfirmedChangesDoesNotVote(String outdated) throws Exception {
    confirmOnTwo(folder.resolve("earlier"));
    if (outdated.contains("/sm/")) {
      Folders.delete(group.logFolder(witness).resolveSibling("sm"));
    }
    copy(folder.resolve("earlier"), group.data(witness), outdated);
    flipBitInLog(witness, CONFIRMED[0]);

    group.start(witness + behind);
    awaitLogged("is damaged", "does not vote until it has caught up");
    awaitLogged("No answer from the replica " + witness, "damaged log");
    assertThat(group.isVoter(witness)).isFalse();

    group.start(leader);
    group.awaitLevel();
    group.stop(leader);
    assertThat(drain(group.url("abc"))).containsExactly(CONFIRMED);
  }

  @Test
  void aReplicaThatHasAppliedWhatTheGroupLacksStopsAndKeepsIt() throws Exception {
    confirmOnTwo(folder.resolve("backup"));
    group.wipe(witness);
    copy(folder.resolve("backup"), group.data(witness), ".*");
    group.start(witness + behind);
    send(group.url("abc"), QUEUE, "another history");

    group.start(leader);
    assertThat(group.awaitEnd(leader)).hasMessageContaining("The replicas differ");
    assertThat(journalHas(leader, CONFIRMED[2])).isTrue();
  }

  @Test
  void aLoneReplicaWhoseOnlyCopyIsDamagedDoesNotStart() throws Exception {
    group.list("a");
    group.form();
    group.stop("a");
    copy(group.data("a"), folder.resolve("earlier"), "journal.*|.*/sm/.*");
    group.start("a");
    send(group.url("a"), QUEUE, CONFIRMED);
    group.stop("a");
    Folders.delete(group.logFolder("a").resolveSibling("sm"));
    copy(folder.resolve("earlier"), group.data("a"), ".*");
    flipBitInLog("a", CONFIRMED[0]);
    assertThatThrownBy(() -> group.start("a")).hasMessageContaining("No other replica has");
  }

  @Test
  void filesThatAPurgeLeftBehindDoNotKeepAReplicaFromStarting() throws Exception {
    group.list("a");
    for (String text : CONFIRMED) {
      group.form();
      send(group.url("a"), QUEUE, text);
      group.stop("a");
    }
    Files.delete(group.logFiles("a").get(1));
    group.start("a");
    assertThat(drain(group.url("a"))).containsExactly(CONFIRMED);
  }

  @Test
  void anEmptiedReplicaDoesNotTakeAFollowerWithoutALogForTheFounder() throws Exception {
    group.form();
    String emptied = group.awaitLevel();
    String follower = group.others(emptied).substring(0, 1);
    group.stop(group.others(emptied) + emptied);
    // As it was when the first snapshot had just arrived.
    Files.delete(group.data(follower).resolve("replica/synced"));
    for (Path each : group.logFiles(follower)) {
      Files.delete(each);
    }
    group.wipe(emptied);
    group.start(follower + emptied);
    Cluster.eventually().until(() -> ReplicaFrontEnd.isReplicaFolder(group.data(emptied)));
    assertThat(group.isVoter(emptied)).isFalse();
  }

  /** The flight recorder sees each sync of a file or a folder. */
  @Test
  void theFolderIsSyncedAfterEachVoteAndForEachNewFileOfTheLog() throws Exception {
    group.use("replicaLogSize=4m");
    Path dump = folder.resolve("syncs.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withThreshold(Duration.ZERO).withoutStackTrace();
      recording.start();
      group.form();
      fill(group.url("abc"), 40);
      group.awaitLevel();
      recording.dump(dump);
    }
    for (String name : List.of("a", "b", "c")) {
      String log = group.logFolder(name).toRealPath().toString();
      List<String> synced =
          RecordingFile.readAllEvents(dump).stream()
              .sorted(Comparator.comparing(RecordedEvent::getStartTime))
              .map(event -> Objects.toString(event.getString("path")))
              .filter(path -> path.startsWith(log))
              .map(path -> path.substring(log.length()))
              .toList();
      List<String> files =
          synced.stream().filter(each -> each.contains("log_")).distinct().toList();
      assertThat(files).hasSizeGreaterThan(2);
      for (int i = 1; i < files.size(); i++) {
        assertThat(
                synced.subList(
                    synced.lastIndexOf(files.get(i - 1)), synced.lastIndexOf(files.get(i))))
            .contains("");
      }
      int vote = synced.lastIndexOf("/raft-meta.tmp");
      assertThat(vote).isNotNegative();
      assertThat(
              synced.subList(vote + 1, synced.size()).stream()
                  .filter(each -> !each.contains("conf")))
          .startsWith("");
    }
  }
}

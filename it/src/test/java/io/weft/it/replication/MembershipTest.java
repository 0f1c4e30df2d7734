package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.cli.Weft;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.node.Node;
import io.weft.node.metric.ReplicaStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("waiting")
class MembershipTest extends GroupFixture {
  private Weft.Outcome replica(String action, String which) {
    return new Weft().run("replica", action, which, "--url", group.url("abcd"));
  }

  @Test
  void aReplicaIsAddedAndTheLeaderRemovedAndEachRemembersTheNewList() throws Exception {
    group.form();
    List<String> sent = fill(group.url("abc"), 20);
    group.list("abcd");
    group.start("d");

    assertThat(replica("add", group.entry("d")).success())
        .isEqualToIgnoringNewLines("The replicas are " + group.replicaList("abcd"));
    String leader = group.awaitLevel();
    String rest = group.others(leader);
    assertThat(replica("remove", leader).success())
        .isEqualToIgnoringNewLines("The replicas are " + group.replicaList(rest));
    assertThat(group.awaitEnd(leader)).isNull();

    String next = group.awaitLevel();
    group.stop(next);
    assertThat(drain(group.url("abcd"))).isEqualTo(sent);
    assertThatThrownBy(() -> group.start(next))
        .hasMessageContainingAll(
            "given " + group.replicaList("abcd"), "stored " + group.replicaList(rest));
    group.list(rest);
    group.start(next);
    group.awaitLevel();
  }

  @Test
  void onceAddHasReturnedTheNewReplicaCanStandInForTheLeader() throws Exception {
    group.list("ab");
    group.form();
    String leader = group.awaitLevel();
    List<String> sent = fill(group.url("ab"), 500);
    group.list("abd");
    group.start("d");

    replica("add", group.entry("d")).success();

    assertThat(group.isVoter("d")).isTrue();
    group.stop(leader);
    assertThat(group.data(leader).resolve("audit/changes.jsonl"))
        .content()
        .containsPattern("add-replica\",\"outcome\":\"done.*\"replica\":\"d\"");
    assertThat(drain(group.url("abd"))).isEqualTo(sent);
  }

  @Test
  void oneReplicaGrowsToTwoAndAFollowerThatIsRemovedStops() throws Exception {
    group.list("a");
    group.form();
    send(group.url("a"), QUEUE, "kept");
    assertThat(replica("remove", "a").failure(1)).contains("The last replica");
    group.list("ab");
    group.start("b");

    replica("add", group.entry("b")).success();
    String follower = group.others(group.awaitLevel());
    replica("remove", follower).success();

    assertThat(group.awaitEnd(follower)).isNull();
    assertThat(drain(group.url("ab"))).containsExactly("kept");
  }

  @Test
  void aChangeThatCannotWorkIsRefusedWithTheReason() throws Exception {
    group.use("electionTimeout=200");
    group.form();
    String leader = group.awaitLevel();
    String down = group.others(leader).substring(0, 1);
    String up = group.others(leader).substring(1);
    group.stop(down);

    assertThat(replica("remove", "x").failure(1))
        .contains("no replica \"x\"", group.replicaList("abc"));
    assertThat(replica("add", "a=127.0.0.1:1").failure(1)).contains("Remove a first");
    assertThat(replica("add", group.entry("a").replace("a=", "e=")).failure(1))
        .contains("each address once");
    assertThat(replica("add", "d").failure(2)).contains("a=HOST:PORT");
    CompletableFuture<Weft.Outcome> added =
        CompletableFuture.supplyAsync(() -> replica("add", group.entry("d")));
    while (!added.isDone()) {
      send(group.url("abc"), QUEUE, "the group is never idle meanwhile");
    }
    assertThat(added.get().failure(1)).contains("does not answer", "Start it first");
    assertThat(replica("remove", up).failure(1)).contains("Too few of the others are up");
    replica("remove", down).success();
  }

  @Test
  void aSingleNodeHasNoReplicasToChange() throws Exception {
    own(Node.start(group.settings("a"), group.address("a")));

    assertThat(replica("remove", "a").failure(1)).contains("This is a single node");
  }

  @Test
  void emptyReplicasWaitForTheOneThatMayHaveData() throws Exception {
    Node single = Node.start(group.settings("a"), group.address("a"));
    send(group.url("a"), QUEUE, "from the single node");
    single.close();
    group.start("bc");
    awaitLogged("forms once all of its replicas have answered");
    group.start("a");
    assertThat(drain(group.url("abc"))).containsExactly("from the single node");
  }

  @Test
  void aGroupTakesInAnEmptyLatecomerButNoOtherData() throws Exception {
    group.form();
    group.stop("a");
    group.wipe("a");
    Node.start(group.settings("a"), group.address("a")).close();
    send(group.url("abc"), QUEUE, "early");
    group.start("a");
    assertThat(group.awaitEnd("a")).hasMessageContaining("belongs to a group already");
    assertThat(group.data("a").resolve("replica")).doesNotExist();
    group.wipe("a");
    group.start("a", "replicas=" + group.replicaList("abd"));
    assertThat(group.awaitEnd("a"))
        .hasMessageContainingAll(
            "given " + group.replicaList("abd"), "has " + group.replicaList("abc"));
    group.start("a");
    makeLeader("a");

    assertThat(drain(group.url("abc"))).containsExactly("early");
  }

  @Test
  void replicasOfTwoGroupsRefuseEachOther() throws Exception {
    group.list("ab");
    group.form();
    group.stop("ab");
    Path old = Files.move(group.data("a"), folder.resolve("old"));
    group.wipe("b");
    group.form();
    group.stop("a");
    group.wipe("a");
    Files.move(old, group.data("a"));

    group.start("a");

    awaitLogged("No answer from the replica b", "belongs to another group");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--replicas=a=127.0.0.1:1 --data=d | needs --name",
        "--name=b --replicas=a=127.0.0.1:1 --data=d | one of those in a=127.0.0.1:1",
        "--name=a --replicas=a=127.0.0.1:1 | Give --data",
        "--name=a --data=d | needs --replicas",
        "--name=a --replicas=a=192.0.2.1:1 --data=d | anyone could pose as a replica",
        "--name=a --replicas=a=127.0.0.1:1 --data=d --replica-secret=short | too short"
      })
  void aReplicaThatIsSetUpWronglyDoesNotPassTheCheck(String flags, String reason) {
    assertThat(new Weft().run(("node --check " + flags).split(" ")).failure(1)).contains(reason);
  }

  @Test
  void withoutALeaderADeadReplicaIsShownAsSilentAndALiveOneIsNot() throws Exception {
    group.form();
    String leader = group.awaitLevel();
    String survivor = group.others(leader).substring(0, 1);
    String emptied = group.others(leader).substring(1);
    group.stop(emptied + leader);
    group.wipe(emptied);
    group.start(emptied);
    for (String asked : List.of(survivor, emptied)) {
      Cluster.eventually()
          .untilAsserted(
              () ->
                  assertThat(group.look(asked).replicas())
                      .noneMatch(row -> row.role() == NodeSnapshot.Replica.Role.LEADER)
                      .filteredOn(ReplicaStatus::isSilent)
                      .map(NodeSnapshot.Replica::name)
                      .containsExactly(leader));
    }
  }
}

package io.weft.cli;

import static io.weft.core.protocol.NodeSnapshot.Replica.Role.FOLLOWER;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.JOINING;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Figure;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.node.metric.NodeMetric;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaTableTest {
  private static final Replica[] LED_FROM_HERE = {
    new Replica("a", "a:1", LEADER, true, 0, 0),
    new Replica("b\u001b", "b:1", FOLLOWER, false, 3, 8400),
    new Replica("c", "c:1", JOINING, false, 5000, 12)
  };

  private static NodeSnapshot snapshot(int queues, Replica... replicas) {
    Backlog queue =
        Backlog.of(
            new Address(Address.Kind.QUEUE, "q"),
            false,
            new NodeSnapshot.Flow(0, 0, 0, 0, 0, 0),
            NodeSnapshot.Paths.NONE);
    return new NodeSnapshot(
        1,
        0,
        Collections.nCopies(queues, queue),
        List.of(),
        List.of(),
        List.of(replicas),
        List.of(new Figure(NodeMetric.ACCEPTING.name(), queues > 0 ? 1 : 0)),
        NodeSnapshot.Omitted.NOTHING);
  }

  private static List<String> top(NodeSnapshot snapshot) {
    return new TopScreen(snapshot, new Rates(snapshot, snapshot)).lines(20);
  }

  @Test
  void onTheLeaderStatPutsEachFollowersLagBeforeWhatASingleNodePrints() {
    List<String> lines = StatCommand.text(snapshot(1, LED_FROM_HERE));

    assertThat(lines)
        .startsWith(
            "       role           lag     silent  replica",
            "       leader           0          -  \"a\" at a:1 (answered)",
            "SILENT follower         3      8.4 s  \"b\\u001b\" at b:1",
            "BEHIND joining       5000      12 ms  \"c\" at c:1",
            "");
    assertThat(lines.subList(5, lines.size())).isEqualTo(StatCommand.text(snapshot(1)));
  }

  @Test
  void topMakesRoomForTheReplicas() {
    assertThat(top(snapshot(30, LED_FROM_HERE)))
        .hasSizeLessThanOrEqualTo(20)
        .contains("SILENT follower         3      8.4 s  \"b\\u001b\" at b:1")
        .endsWith("... and 20 more");
  }

  @Test
  void aFollowerPointsToTheLeaderAndGivesNoSilenceThatItCannotKnow() {
    NodeSnapshot snapshot =
        snapshot(
            0,
            new Replica("a", "a:1", LEADER, false, 0, 40),
            new Replica("b", "b:1", FOLLOWER, true, 2, 0),
            new Replica("c", "c:1", FOLLOWER, false, 0, 0));
    String pointer = "Destinations and clients are on the leader, \"a\".";

    assertThat(StatCommand.text(snapshot))
        .containsExactly(
            "       role           lag     silent  replica",
            "       leader           0      40 ms  \"a\" at a:1",
            "       follower         2          -  \"b\" at b:1 (answered)",
            "       follower         0          -  \"c\" at c:1",
            "",
            pointer);
    assertThat(top(snapshot)).endsWith(pointer).noneMatch(line -> line.contains("FULL"));
  }

  @Test
  void bothSayWhenThereIsNoLeader() {
    NodeSnapshot snapshot = snapshot(0, new Replica("a", "a:1", FOLLOWER, true, 0, 0));

    assertThat(StatCommand.text(snapshot)).last().asString().contains("no leader");
    assertThat(top(snapshot)).last().asString().contains("no leader");
  }
}

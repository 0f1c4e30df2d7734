package io.weft.cli;

import static io.weft.core.protocol.NodeSnapshot.Replica.Role.FOLLOWER;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.JOINING;
import static io.weft.core.protocol.NodeSnapshot.Replica.Role.LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Figure;
import io.weft.core.protocol.NodeSnapshot.Flow;
import io.weft.core.protocol.NodeSnapshot.Location;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A cluster's snapshot, from a machine that leads nothing. */
class PartitionTableTest {
  private static final List<Replica> REPLICAS =
      List.of(
          new Replica("a", "a:1", LEADER, false, 0, 0),
          new Replica("b", "b:1", FOLLOWER, true, 0, 10),
          new Replica("c", "c:1", FOLLOWER, false, 9, 8400),
          new Replica("d", "d:1", JOINING, false, 5000, 12));
  private static final Backlog LETTERS =
      Backlog.inTransitTo(
          new Address(Address.Kind.QUEUE, "DLQ"), false, new Flow(5, 0, 0, 0, 0, 0));
  private static final NodeSnapshot SNAPSHOT =
      new NodeSnapshot(
          1,
          0,
          List.of(LETTERS, LETTERS.at(new Location(List.of(0, 1, 2, 3, 4, 5), 0))),
          List.of(),
          List.of(),
          REPLICAS,
          List.of(),
          NodeSnapshot.Omitted.NOTHING,
          List.of(
              new Partition(0, true, REPLICAS, List.of(new Figure("DISK_BYTES", 2048))),
              new Partition(1, false, List.of(), List.of())));

  @Test
  void statShowsEachPartitionsCopiesAndWhatWaitsForOneThatIsDown() {
    assertThat(StatCommand.text(SNAPSHOT))
        .map(line -> line.replaceAll(" +", " "))
        .contains(
            "FULL 0 0 0 B 2.0 KiB \"a\" (leader), \"b\", \"c\" (silent), \"d\" (joining)",
            "DOWN 1 - - - no answer, so its destinations are not shown",
            " 5 0 B 0 ms 0 0 0 queue - \"DLQ\" (5 in transit)",
            " 5 0 B 0 ms 0 0 0 queue (6) \"DLQ\"");
  }

  @Test
  void topNamesOnlyThePartitionsInTrouble() {
    assertThat(new TopScreen(SNAPSHOT, new Rates(SNAPSHOT, SNAPSHOT)).lines(24))
        .contains("partitions 2  NO ANSWER from 1  FULL 0")
        .anyMatch(line -> line.endsWith("queue \"DLQ\" (5 in transit)"));
  }
}

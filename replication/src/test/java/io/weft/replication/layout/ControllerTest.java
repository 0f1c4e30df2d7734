package io.weft.replication.layout;

import static io.weft.replication.layout.SimulatedCluster.name;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.ReplicaList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ControllerTest {
  private static int spread(List<Integer> counts) {
    return Collections.max(counts) - Collections.min(counts);
  }

  private static SimulatedCluster settled(int machines, int partitions) {
    SimulatedCluster cluster = new SimulatedCluster(machines, partitions);
    cluster.settle();
    return cluster;
  }

  private static void assertWhole(SimulatedCluster cluster, int copies) {
    cluster.groups.forEach(
        (partition, group) -> {
          Assignment assigned = cluster.layout.of(partition);
          assertThat(assigned.isFounded() && !assigned.isMoving()).isTrue();
          assertThat(group.members).hasSize(copies).containsExactlyElementsOf(assigned.holders());
        });
  }

  @ParameterizedTest
  @CsvSource({"3, 8", "3, 256", "5, 8", "10, 64", "30, 8", "30, 64", "30, 256"})
  void controlTrafficAndMemoryGrowWithMachinesPlusPartitions(int machines, int partitions) {
    SimulatedCluster cluster = settled(machines, partitions);
    assertWhole(cluster, 3);
    assertThat(spread(cluster.copies())).isLessThanOrEqualTo(1);
    assertThat(spread(cluster.leads())).isLessThanOrEqualTo(1);

    cluster.bytes = 0;
    cluster.round();
    int text = LayoutText.of(cluster.layout).length();
    System.out.printf(
        "%d machines, %d partitions: %d bytes a round, %d rows at the hub, a layout of %d bytes%n",
        machines, partitions, cluster.bytes, cluster.rowsAtHub(), text);
    assertThat(cluster.bytes).isLessThan(170L * machines + 100L * partitions);
    assertThat(cluster.rowsAtHub()).isLessThanOrEqualTo(2 * (machines + partitions) + 1);
    assertThat(text).isLessThan(100 + 20 * machines + 100 * partitions);
    Directory last = cluster.directory(name(machines - 1));
    assertThat(last.size()).isLessThanOrEqualTo(machines + partitions + 1);
    cluster.groups.forEach(
        (partition, group) -> assertThat(last.leaderOf(partition).name()).isEqualTo(group.leader));
  }

  @ParameterizedTest
  @CsvSource({"3, 9", "5, 8", "10, 64"})
  void leadsAreSpreadAgainAfterAFailureAndOnlyAWhileAfterAReturn(int machines, int partitions) {
    SimulatedCluster cluster = settled(machines, partitions);
    cluster.down.add(name(1));
    cluster.settle();
    assertThat(spread(cluster.leads())).isLessThanOrEqualTo(1);

    cluster.down.clear();
    IntStream.range(0, 40).forEach(unused -> cluster.round());
    assertThat(cluster.leads().get(1)).isZero();
    cluster.settle();
    assertThat(spread(cluster.leads())).isLessThanOrEqualTo(1);
    assertThat(cluster.copiesMoved).isZero();
  }

  @ParameterizedTest
  @CsvSource({"3, 8", "5, 8", "10, 64"})
  void aNewMachineGetsItsShareAndNoOtherCopyMoves(int machines, int partitions) {
    SimulatedCluster cluster = settled(machines, partitions);
    cluster.add("new");
    cluster.settle();

    assertWhole(cluster, 3);
    assertThat(spread(cluster.copies())).isLessThanOrEqualTo(1);
    assertThat(spread(cluster.leads())).isLessThanOrEqualTo(1);
    assertThat(cluster.copiesMoved).isEqualTo(cluster.layout.keptBy("new").size());
  }

  @ParameterizedTest
  @CsvSource({"3, 2, false", "4, 3, false", "4, 3, true", "10, 3, true"})
  void aRemovedMachinesCopiesAreMadeAgainWhereThereIsRoom(
      int machines, int copies, boolean isDead) {
    SimulatedCluster cluster = settled(machines, 16);
    if (isDead) {
      cluster.down.add(name(0));
    }
    cluster.remove(name(0));
    cluster.settle();

    assertThat(cluster.layout.machines().contains(name(0))).isFalse();
    assertWhole(cluster, copies);
  }

  @Test
  void aDepartingMachineKeepsItsCopiesWhileTheOnlySpareIsDown() {
    SimulatedCluster cluster = settled(4, 8);
    cluster.down.add(name(3));
    cluster.remove(name(0));
    cluster.settle();
    assertWhole(cluster, 3);

    cluster.down.clear();
    cluster.settle();
    assertThat(cluster.layout.machines().contains(name(0))).isFalse();
    assertWhole(cluster, 3);
  }

  @Test
  void aMachineThatKnowsNoControllerTriesTheFirstPartitionsHoldersFirst() {
    Assignment first = new Assignment(1, 1, List.of("c", "d"), "", "", "", "");
    ReplicaList machines = ReplicaList.parse("a=h:1,b=h:2,c=h:3,d=h:4");
    Layout layout = new Layout(1, 1, 2, 1, machines, Set.of(), List.of(first));
    Directory directory = new Directory("a", 1);
    assertThat(directory.hubs(layout)).containsExactly("c", "d", "b");

    directory.learn(new Gossip.Leader(0, 1, "d"));
    assertThat(directory.hubs(layout)).containsExactly("d", "c", "b");
  }

  @Test
  void aMoveToAMachineThatDiesIsTurnedBack() {
    SimulatedCluster cluster = settled(3, 8);
    cluster.add("new");
    while (cluster.layout.keptBy("new").isEmpty()) {
      cluster.round();
    }
    cluster.down.add("new");
    cluster.settle();

    assertThat(cluster.layout.keptBy("new")).isEmpty();
    assertWhole(cluster, 3);
  }

  @Test
  void aPartitionWhoseFounderIsDownIsFoundedByAnotherAndThenNeverAgain() {
    SimulatedCluster cluster = settled(4, 2);
    cluster.down.add(name(3));
    cluster.layout = LayoutPlanner.grow(cluster.layout, 8, List.of());
    cluster.round();
    assertThat(cluster.layout.announced()).isLessThan(8);
    cluster.settle();
    assertThat(cluster.layout.announced()).isEqualTo(8);

    List<Assignment> founded = cluster.layout.partitions();
    cluster.groups.get(5).identity++;
    cluster.settle();
    assertThat(cluster.layout.partitions()).isEqualTo(founded);
  }

  @Test
  void aPinnedLeadStaysAndTheOthersMakeWay() {
    SimulatedCluster cluster = settled(3, 6);
    String other = cluster.groups.get(2).leader.equals(name(0)) ? name(1) : name(0);
    List<Assignment> partitions = new ArrayList<>(cluster.layout.partitions());
    partitions.set(2, partitions.get(2).pinnedTo(other));
    cluster.layout = cluster.layout.withPartitions(partitions);
    cluster.settle();

    assertThat(cluster.groups.get(2).leader).isEqualTo(other);
    assertThat(cluster.leads()).containsOnly(2);
  }

  @ParameterizedTest
  @CsvSource({"1", "5"})
  void theNumberOfCopiesCanChange(int copies) {
    SimulatedCluster cluster = settled(6, 8);
    cluster.layout = cluster.layout.withCopies(copies);
    cluster.settle();

    assertWhole(cluster, copies);
  }
}

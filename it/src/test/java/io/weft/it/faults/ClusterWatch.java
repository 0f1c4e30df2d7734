package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Backlog;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.Reply;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** Watches a cluster, of which any machine shows each partition as its leader knows it. */
final class ClusterWatch implements Watch {
  /** Less than a restart takes, so a leader's view of a killed follower does not pass for sound. */
  private static final int MOST_SILENCE_MILLIS = 500;

  private static final Shape SHAPE = Shape.CLUSTER;

  private final Replicas replicas;
  private final Clients clients;

  ClusterWatch(Replicas replicas, Clients clients) {
    this.replicas = replicas;
    this.clients = clients;
  }

  @Override
  public List<Roles> awaitLeadersAmong(List<String> names)
      throws IOException, InterruptedException {
    return roles(
        await(
            names + " lead every partition",
            names,
            seen -> seen.partitions().stream().allMatch(each -> names.contains(each.leader()))));
  }

  @Override
  public List<Roles> awaitSound() throws IOException, InterruptedException {
    return roles(
        await(
            "all have caught up",
            SHAPE.machines,
            seen -> seen.partitions().stream().allMatch(ClusterWatch::isSound)));
  }

  private static boolean isSound(Partition partition) {
    return partition.copies().size() == Shape.COPIES
        && partition.copies().stream()
            .allMatch(
                copy ->
                    copy.role() != Replica.Role.JOINING
                        && copy.lag() <= MOST_LAG
                        && copy.silentMillis() <= MOST_SILENCE_MILLIS);
  }

  @Override
  public void awaitTransports(List<String> transports) {
    Awaitility.await()
        .pollInSameThread()
        .atMost(Duration.ofMillis(Crew.PATIENCE_MILLIS))
        .untilAsserted(() -> assertThat(transportsInUse()).containsAll(transports));
  }

  private List<String> transportsInUse() throws IOException {
    List<String> found = new ArrayList<>();
    for (String name : SHAPE.machines) {
      if (clients.snapshot(name) instanceof Reply.Snapshot reply) {
        reply.snapshot().connections().forEach(client -> found.add(client.transport()));
      }
    }
    return found;
  }

  /**
   * Waits until no message is in transit, and the swept queues are empty. A message that a part in
   * doubt has locked escapes the sweep, but counts in its queue's depth.
   */
  void awaitEmpty(List<String> names) throws IOException, InterruptedException {
    List<String> swept = new ArrayList<>(Workload.swept(SHAPE));
    swept.addAll(List.of(Workload.BRIEF, Workload.RELAY));
    Predicate<Backlog> isSettled =
        row ->
            row.location().inTransit() == 0
                && (row.flow().depth() == 0 || !swept.contains(row.address().name()));
    await(
        "nothing is locked or in transit",
        names,
        seen -> seen.destinations().stream().allMatch(isSettled));
  }

  /** Waits until the queues between which the load crosses are where their policies say. */
  void awaitPlacements() throws IOException, InterruptedException {
    List<String> crossed =
        List.of("in", "middle", "out", Workload.EXPIRED, Workload.RELAYED, Workload.BRIEF);
    await(
        crossed + " are in their partitions",
        SHAPE.machines,
        seen -> crossed.stream().allMatch(name -> isPlaced(name, seen)));
  }

  private static boolean isPlaced(String name, NodeSnapshot seen) {
    return seen.destinations().stream()
        .filter(row -> row.address().name().equals(name))
        .anyMatch(row -> row.location().partitions().equals(List.of(Shape.placementOf(name))));
  }

  /** Asks the machines in turn, until one shows every partition as up, and as wanted. */
  private NodeSnapshot await(String what, List<String> names, Predicate<NodeSnapshot> wanted)
      throws IOException, InterruptedException {
    Deadline deadline = Deadline.afterMillis(Crew.PATIENCE_MILLIS);
    for (int turn = 0; ; turn++) {
      replicas.assertRunning(names);
      String asked = names.get(turn % names.size());
      Reply reply = clients.snapshot(asked);
      if (reply instanceof Reply.Snapshot answer
          && answer.snapshot().partitions().stream().filter(Partition::up).count()
              == SHAPE.partitions
          && wanted.test(answer.snapshot())) {
        return answer.snapshot();
      }
      assertThat(deadline.hasPassed())
          .withFailMessage("Waited in vain until %s; %s says %s", what, asked, reply)
          .isFalse();
      Thread.sleep(100);
    }
  }

  private static List<Roles> roles(NodeSnapshot snapshot) {
    return snapshot.partitions().stream()
        .map(
            each ->
                new Roles(
                    each.leader(),
                    each.copies().stream()
                        .map(Replica::name)
                        .filter(name -> !name.equals(each.leader()))
                        .toList()))
        .toList();
  }
}

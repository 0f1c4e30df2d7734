package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica.Role;
import io.weft.it.TestNode;
import io.weft.node.journal.PartitionFolders;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cluster with several partitions, as one of its machines shows it. */
abstract class PartitionedFixture extends GroupFixture {
  /** Starts the machines, and waits until each copy of each partition has caught up. */
  void form(String names, int partitions, int copies) throws IOException {
    group.list(names);
    group.use("partitions=" + partitions, "copies=" + copies, "electionTimeout=250", policies());
    group.start(names);
    awaitLevel(names.substring(0, 1), partitions, copies);
  }

  /** The setting that places each {@link #queueIn}. */
  String policies() throws IOException {
    String text =
        IntStream.range(0, 8)
            .mapToObj(each -> "[queue:in" + each + "]\npartition = " + each + "\n")
            .collect(Collectors.joining());
    return "policies=" + Files.writeString(folder.resolve("policies"), text);
  }

  static Queue queueIn(int partition) {
    return TestNode.queue("in" + partition);
  }

  List<String> drain(String url, int partition) throws JMSException {
    try (Connection connection = connect(url)) {
      return drain(connection.createSession().createConsumer(queueIn(partition)));
    }
  }

  List<Partition> awaitLevel(String asked, int partitions, int copies) {
    return Cluster.eventually()
        .ignoreExceptions()
        .until(
            () -> group.look(asked).partitions(),
            all ->
                all.size() == partitions && all.stream().allMatch(each -> isLevel(each, copies)));
  }

  private boolean isLevel(Partition partition, int copies) {
    return partition.up()
        && partition.copies().size() == copies
        && partition.copies().stream()
            .allMatch(
                each -> Cluster.isLevel(each) && group.isVoter(each.name(), partition.number()));
  }

  /** Each partition's leader, or a dash where it has none. */
  String leaders(String asked) throws JMSException {
    return group.look(asked).partitions().stream()
        .map(
            each ->
                each.copies().stream()
                    .filter(copy -> each.up() && copy.role() == Role.LEADER)
                    .map(NodeSnapshot.Replica::name)
                    .findAny()
                    .orElse("-"))
        .collect(Collectors.joining());
  }

  /** Waits until the leaders, in the order of their names, are these. */
  void awaitLeaders(String asked, String sorted) {
    Cluster.eventually()
        .ignoreExceptions()
        .untilAsserted(
            () -> assertThat(leaders(asked).split("")).containsExactlyInAnyOrder(sorted.split("")));
  }

  static String holders(Partition partition) {
    return partition.copies().stream()
        .map(NodeSnapshot.Replica::name)
        .collect(Collectors.joining());
  }

  /** Waits until each partition's journal is on its holders, and on no other of these machines. */
  void awaitOnlyOnHolders(String machines, List<Partition> partitions) {
    for (Partition partition : partitions) {
      for (String name : machines.chars().mapToObj(Character::toString).toList()) {
        Path membership =
            PartitionFolders.of(group.data(name), partition.number()).resolve("replica/membership");
        Cluster.eventually()
            .until(() -> Files.exists(membership) == holders(partition).contains(name));
      }
    }
  }

  Weft.Outcome replica(String asked, String... arguments) {
    List<String> all = new ArrayList<>(List.of("replica"));
    all.addAll(List.of(arguments));
    all.addAll(List.of("--url", group.url(asked)));
    return new Weft().run(all.toArray(String[]::new));
  }
}

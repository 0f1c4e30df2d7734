package io.weft.replication.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.settings.ReplicaList;
import io.weft.replication.layout.Gossip.Leader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Real directories, messages and a real controller, around stand-ins for the Ratis groups. In each
 * round every machine reports once, and each group takes one step. Time is counted in rounds.
 */
final class SimulatedCluster {
  private static final long ELECTION_MILLIS = 400;

  final Set<String> down = new HashSet<>();
  final Map<Integer, Group> groups = new TreeMap<>();
  Layout layout;
  long bytes;
  int copiesMoved;
  int handOvers;
  private final Map<String, Directory> directories = new TreeMap<>();
  private final Map<String, Long> versions = new HashMap<>();
  private long now;
  private final Controller controller = new Controller(() -> now, ELECTION_MILLIS);

  static final class Group {
    final Set<String> members = new TreeSet<>();
    long identity;
    long since;
    long term = 1;
    String leader;
  }

  SimulatedCluster(int machines, int partitions) {
    ReplicaList list = ReplicaList.parse("");
    for (int each = 0; each < machines; each++) {
      list = list.with(name(each), name(each) + ":7660");
    }
    layout = LayoutPlanner.found(list, name(0), List.of(1L), partitions, 3);
  }

  static String name(int number) {
    return "m" + (100 + number);
  }

  void add(String name) {
    layout = layout.withMachines(layout.machines().with(name, name + ":7660"), layout.departing());
  }

  void remove(String name) {
    layout = layout.withMachines(layout.machines(), Set.of(name));
  }

  /** Runs until nothing has changed for longer than any of the controller's delays. */
  void settle() {
    for (int quiet = 0, rounds = 0; quiet < 70; rounds++) {
      List<Object> before = List.of(layout.version(), handOvers, copiesMoved);
      round();
      quiet = before.equals(List.of(layout.version(), handOvers, copiesMoved)) ? quiet + 1 : 0;
      assertThat(rounds).as("rounds without coming to rest").isLessThan(2000);
    }
  }

  void round() {
    now += ELECTION_MILLIS / 2;
    IntStream.range(0, layout.count()).forEach(this::step);
    up().forEach(this::exchange);
    controller.plan(layout).ifPresent(next -> layout = next);
    for (String each : layout.machines().names()) {
      assertThat(layout.partitions().stream().filter(one -> one.joining().equals(each)).count())
          .isLessThanOrEqualTo(1);
    }
  }

  List<String> up() {
    return layout.machines().names().stream().filter(each -> !down.contains(each)).toList();
  }

  private void step(int partition) {
    Assignment assigned = layout.of(partition);
    Group group = groups.get(partition);
    if (group == null || (assigned.group() == 0 && group.since != assigned.since())) {
      group = new Group();
      group.members.addAll(assigned.holders());
      group.identity = assigned.group() != 0 ? assigned.group() : now * 1000 + partition;
      group.since = assigned.since();
      group.leader = assigned.founder();
      groups.put(partition, group);
    }
    List<String> ready = ready(group);
    if (!assigned.isFounded() || 2 * ready.size() <= group.members.size()) {
      return;
    }
    if (!ready.contains(group.leader) || !assigned.holders().contains(group.leader)) {
      group.leader = ready.stream().filter(assigned.holders()::contains).findFirst().orElseThrow();
      group.term++;
    } else if (!assigned.joining().isEmpty() && !group.members.contains(assigned.joining())) {
      copiesMoved +=
          !down.contains(assigned.joining()) && group.members.add(assigned.joining()) ? 1 : 0;
    } else {
      group.members.retainAll(assigned.holders());
    }
  }

  private List<String> ready(Group group) {
    return group.members.stream().filter(each -> !down.contains(each)).toList();
  }

  Directory directory(String name) {
    return directories.computeIfAbsent(
        name,
        unused -> {
          Directory made = new Directory(name, name.hashCode());
          made.learn(new Gossip.Port(name, name + ":7650", name + ":7650"));
          return made;
        });
  }

  private void exchange(String name) {
    Directory own = directory(name);
    List<GroupState> led = new ArrayList<>();
    groups.forEach(
        (partition, group) -> {
          if (group.leader.equals(name) && 2 * ready(group).size() > group.members.size()) {
            own.learn(new Leader(partition, group.term, name));
            long since = layout.of(partition).since();
            List<String> members = List.copyOf(group.members);
            led.add(
                new GroupState(
                    partition, name, group.term, group.identity, since, members, ready(group)));
          }
        });
    Gossip.Report sent = own.report(layout, layout.version(), led);
    long version = versions.getOrDefault(name, 0L);
    Gossip.Report report =
        new Gossip.Report(sent.port(), version, "", sent.cursor(), sent.leaders(), led);
    Gossip.Answer answer = carry(directory("hub").answer(carry(report), layout, controller));
    own.onAnswer(answer);
    versions.put(name, answer.version());
    for (Leader next : answer.handOvers()) {
      Group group = groups.get(next.partition());
      if (group.term == next.term()) {
        group.leader = next.name();
        group.term++;
        handOvers++;
      }
    }
  }

  private <T extends Gossip> T carry(T message) {
    Encoder out = new Encoder(64);
    Gossip.CODEC.write(message, out);
    bytes += out.size();
    return message;
  }

  /** The rows that the busiest machine holds: the hub's directory, and the controller's. */
  int rowsAtHub() {
    return directory("hub").size() + controller.size();
  }

  List<Integer> leads() {
    return up().stream()
        .map(
            name -> (int) groups.values().stream().filter(each -> each.leader.equals(name)).count())
        .toList();
  }

  List<Integer> copies() {
    return layout.machines().names().stream().map(name -> layout.keptBy(name).size()).toList();
  }
}

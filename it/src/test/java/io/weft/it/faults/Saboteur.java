package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.Folders;
import io.weft.it.durability.KillableNode;
import io.weft.it.faults.Watch.Roles;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Does one fault at a time, sees the applications go on in spite of it, and repairs it. */
final class Saboteur {
  private final Shape shape;
  private final Network network;
  private final Replicas replicas;
  private final Clients clients;
  private final Watch watch;
  private final Operator operator;
  private final Random random;
  private final Consumer<String> diary;

  /** The diary is told of each step. */
  Saboteur(
      Shape shape,
      Network network,
      Replicas replicas,
      Clients clients,
      Random random,
      Consumer<String> diary) {
    this.shape = shape;
    this.network = network;
    this.replicas = replicas;
    this.clients = clients;
    this.random = random;
    this.diary = diary;
    watch =
        shape == Shape.GROUP
            ? new GroupWatch(replicas, clients)
            : new ClusterWatch(replicas, clients);
    operator = new Operator(replicas, clients, diary);
  }

  /** Waits until the load runs, over both transports. */
  void begin() throws Exception {
    clients.awaitProgress();
    watch.awaitTransports(List.of("shm", "tcp"));
    if (watch instanceof ClusterWatch cluster) {
      cluster.awaitPlacements();
    }
  }

  /** A follower may still be catching up from the fault before. */
  void inflict(Fault fault, boolean withPreparedBranch) throws Exception {
    if (withPreparedBranch) {
      clients.holdBranch();
    }
    List<Roles> all =
        fault.needsSoundCopies() ? watch.awaitSound() : watch.awaitLeadersAmong(shape.machines);
    int partition = shape == Shape.GROUP ? 0 : random.nextInt(shape.partitions);
    Roles roles = all.get(partition);
    String follower = roles.followers().get(random.nextInt(2));
    Thread.sleep(random.nextInt(50));
    diary.accept(
        "%s (partition %d, follower %s) among %s".formatted(fault, partition, follower, all));
    harm(fault, all, partition, follower);
    diary.accept("  repaired");
    clients.awaitProgress();
  }

  private void harm(Fault fault, List<Roles> all, int partition, String follower) throws Exception {
    String leader = all.get(partition).leader();
    switch (fault) {
      case LEADER_KILLED -> kill(leader);
      case LEADER_FROZEN -> freeze(leader, () -> goOnWithout(leader));
      case LEADER_PAUSED -> freeze(leader, () -> Thread.sleep(20 + random.nextInt(200)));
      case LEADER_CUT -> cut(leader, Network.between(leader, besides(leader)));
      case LEADER_ISOLATED -> {
        network.drop(Network.between(leader, List.of(Network.CLIENTS)));
        cut(leader, Network.between(leader, besides(leader)));
      }
      case LEADER_MUTE ->
          cut(leader, besides(leader).stream().map(other -> calls(leader, other)).toList());
      case LEADER_DEAF ->
          cut(
              leader,
              besides(leader).stream().map(other -> Network.packets(other, leader)).toList());
      case LEADER_TERMINATED -> terminate(leader);
      case FOLLOWER_KILLED -> kill(follower);
      case FOLLOWER_CUT -> cut(follower, Network.between(follower, besides(follower)));
      case FOLLOWER_UNCALLED -> dropCalls(leader, follower);
      case FOLLOWER_EMPTIED -> empty(follower);
      case ALL_CUT -> cutAmong(shape.machines, all);
      case ALL_KILLED -> killAll();
      case HOLDERS_CUT ->
          cutAmong(shape.machines.stream().filter(all.get(partition)::includes).toList(), all);
      case TWO_KILLED -> killBoth(leader, follower, all);
      case LEAD_MOVED -> operator.moveLead(partition, follower);
      case LEADER_REPLACED -> replace(leader);
      case DEAD_LEADER_REPLACED -> {
        replicas.get(leader).kill();
        replace(leader);
      }
      case LEADER_KILLED_AS_COPIES_MOVE -> {
        operator.remove(follower, () -> restartSoon(leader));
        operator.add(follower, () -> restartSoon(leader));
      }
    }
  }

  /** Has the clients finish, and then read what a replica that only followed has left. */
  boolean finish() throws Exception {
    String leader = watch.awaitSound().get(0).leader();
    diary.accept("finishing (leader " + leader + ")");
    boolean arrived = clients.finish();
    replicas.get(leader).kill();
    diary.accept("sweeping among " + watch.awaitLeadersAmong(besides(leader)));
    clients.sweep();
    if (watch instanceof ClusterWatch cluster) {
      cluster.awaitEmpty(besides(leader));
    }
    return arrived;
  }

  private List<String> besides(String name) {
    return shape.besides(name);
  }

  private static String calls(String from, String to) {
    return Network.packets(from, to) + " tcp dport " + Replicas.PEER_PORT;
  }

  /** Lets a fault last for longer than an election takes. */
  private void linger() throws InterruptedException {
    Thread.sleep(1000 + random.nextInt(1000));
  }

  private void goOnWithout(String victim) throws Exception {
    diary.accept("  now " + watch.awaitLeadersAmong(besides(victim)));
    clients.awaitProgress();
  }

  private void kill(String victim) throws Exception {
    replicas.get(victim).kill();
    goOnWithout(victim);
    replicas.get(victim).start();
  }

  private void terminate(String victim) throws Exception {
    KillableNode node = replicas.get(victim);
    node.signal("TERM");
    assertThat(node.awaitStatus()).as("the status of %s after SIGTERM", victim).isZero();
    goOnWithout(victim);
    node.start();
  }

  private void freeze(String victim, Crew.Step meanwhile) throws Exception {
    replicas.get(victim).signal("STOP");
    meanwhile.run();
    replicas.get(victim).signal("CONT");
  }

  private void cut(String victim, List<String> matches) throws Exception {
    network.drop(matches);
    linger();
    goOnWithout(victim);
    network.heal();
  }

  private void empty(String victim) throws Exception {
    KillableNode node = replicas.get(victim);
    node.kill();
    Folders.delete(node.data());
    node.start();
    watch.awaitSound();
  }

  /** A cluster's transactions wait meanwhile, if those two lead partitions that they span. */
  private void dropCalls(String from, String to) throws Exception {
    network.drop(List.of(calls(from, to)));
    linger();
    if (shape == Shape.GROUP) {
      clients.awaitProgress();
    }
    network.heal();
  }

  private void cutAmong(List<String> victims, List<Roles> all) throws Exception {
    network.drop(Network.among(victims));
    lingerWithoutMajority(
        all, roles -> victims.contains(roles.leader()) && victims.containsAll(roles.followers()));
    network.heal();
  }

  private void killBoth(String one, String other, List<Roles> all) throws Exception {
    replicas.get(one).kill();
    replicas.get(other).kill();
    lingerWithoutMajority(all, roles -> roles.includes(one) && roles.includes(other));
    replicas.start(List.of(one, other));
  }

  private void lingerWithoutMajority(List<Roles> all, Predicate<Roles> hasNone) throws Exception {
    List<Integer> partitions =
        IntStream.range(0, all.size()).filter(each -> hasNone.test(all.get(each))).boxed().toList();
    clients.note(Event.Kind.MAJORITY_LOST, partitions);
    linger();
    clients.note(Event.Kind.MAJORITY_BACK, partitions);
  }

  private void killAll() throws Exception {
    for (String name : shape.machines) {
      replicas.get(name).kill();
    }
    replicas.start(shape.machines);
  }

  private void replace(String victim) throws Exception {
    operator.remove(victim);
    goOnWithout(victim);
    operator.add(victim);
  }

  private void restartSoon(String victim) throws Exception {
    Thread.sleep(300 + random.nextInt(2000));
    replicas.get(victim).kill();
    diary.accept("  killed " + victim);
    replicas.get(victim).start();
  }
}

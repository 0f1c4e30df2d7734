package io.weft.it.faults;

import static io.weft.it.faults.Network.REPLICAS;
import static io.weft.it.faults.Replicas.besides;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.Folders;
import io.weft.it.durability.KillableNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Does one fault at a time, sees the applications go on in spite of it, and repairs it. */
final class Saboteur {
  private final Network network;
  private final Replicas replicas;
  private final Clients clients;
  private final Watch watch;
  private final Random random;
  private final Consumer<String> diary;

  /** The diary is told of each step. */
  Saboteur(
      Network network, Replicas replicas, Clients clients, Random random, Consumer<String> diary) {
    this.network = network;
    this.replicas = replicas;
    this.clients = clients;
    this.random = random;
    this.diary = diary;
    watch = new Watch(replicas, clients);
  }

  /** Waits until the load runs, over both transports. */
  void begin() throws Exception {
    clients.awaitProgress();
    watch.awaitTransports(List.of("shm", "tcp"));
  }

  /** A follower may still be catching up from the fault before. */
  void inflict(Fault fault, boolean withPreparedBranch) throws Exception {
    if (withPreparedBranch) {
      clients.holdBranch();
    }
    String leader =
        fault == Fault.FOLLOWER_EMPTIED ? watch.awaitSound() : watch.awaitLeaderAmong(REPLICAS);
    String follower = besides(leader).get(random.nextInt(2));
    Thread.sleep(random.nextInt(50));
    diary.accept(fault + " (leader " + leader + ", follower " + follower + ")");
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
      case FOLLOWER_UNCALLED -> {
        network.drop(List.of(calls(leader, follower)));
        linger();
        clients.awaitProgress();
        network.heal();
      }
      case FOLLOWER_EMPTIED -> empty(follower);
      case ALL_CUT -> cutAll();
      case ALL_KILLED -> killAll();
    }
    diary.accept("  repaired");
    clients.awaitProgress();
  }

  /** Has the clients finish, and then read what a replica that only followed has left. */
  boolean finish() throws Exception {
    String leader = watch.awaitSound();
    diary.accept("finishing (leader " + leader + ")");
    boolean arrived = clients.finish();
    replicas.get(leader).kill();
    diary.accept("sweeping (leader " + watch.awaitLeaderAmong(besides(leader)) + ")");
    clients.sweep();
    return arrived;
  }

  private static String calls(String from, String to) {
    return Network.packets(from, to) + " tcp dport " + Replicas.PEER_PORT;
  }

  /** Lets a fault last for longer than an election takes. */
  private void linger() throws InterruptedException {
    Thread.sleep(1000 + random.nextInt(1000));
  }

  private void goOnWithout(String victim) throws Exception {
    diary.accept("  " + watch.awaitLeaderAmong(besides(victim)) + " leads");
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

  private void cutAll() throws Exception {
    List<String> matches = new ArrayList<>();
    REPLICAS.forEach(
        name -> besides(name).forEach(other -> matches.add(Network.packets(name, other))));
    network.drop(matches);
    clients.note(Event.Kind.MAJORITY_LOST);
    linger();
    clients.note(Event.Kind.MAJORITY_BACK);
    network.heal();
  }

  private void killAll() throws Exception {
    for (String name : REPLICAS) {
      replicas.get(name).kill();
    }
    replicas.start(REPLICAS);
  }
}

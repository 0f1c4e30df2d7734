package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Deadline;
import io.weft.it.durability.Folders;
import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Changes a cluster's members and leaders with {@code weft replica}, as its manual says to. */
final class Operator {
  private static final Crew.Step NOTHING = () -> {};

  private final Replicas replicas;
  private final Clients clients;
  private final Consumer<String> diary;

  Operator(Replicas replicas, Clients clients, Consumer<String> diary) {
    this.replicas = replicas;
    this.clients = clients;
    this.diary = diary;
  }

  void remove(String name) throws Exception {
    remove(name, NOTHING);
  }

  /** Returns once the machine has stopped, if it was running. */
  void remove(String name, Crew.Step meanwhile) throws Exception {
    boolean wasRunning = replicas.get(name).isRunning();
    run("remove " + name, meanwhile, "There is no replica \"" + name + "\" among");
    if (wasRunning) {
      assertThat(replicas.get(name).awaitStatus())
          .as("the status of %s after its removal", name)
          .isZero();
    }
  }

  void add(String name) throws Exception {
    add(name, NOTHING);
  }

  /** Starts a removed machine with an empty folder, and returns once it has its share. */
  void add(String name, Crew.Step meanwhile) throws Exception {
    KillableNode node = replicas.get(name);
    Folders.delete(node.data());
    node.start();
    run("add " + Replicas.entry(name), meanwhile);
  }

  /** Leaves the cluster free to move that lead again. */
  void moveLead(int partition, String name) throws Exception {
    run("lead " + name + " --partition " + partition, NOTHING);
    run("balance", NOTHING);
  }

  /**
   * Repeats a command that fails, as one may during an election.
   *
   * @param done what a repeat may be refused with if an earlier try has taken effect
   */
  private void run(String words, Crew.Step meanwhile, String... done) throws Exception {
    clients.beginCommand(words);
    meanwhile.run();
    String failure = clients.awaitCommand();
    Deadline deadline = Deadline.afterMillis(Crew.PATIENCE_MILLIS);
    while (!failure.isEmpty()) {
      diary.accept("  " + words + " failed: " + failure);
      assertThat(deadline.hasPassed()).withFailMessage("%s: %s", words, failure).isFalse();
      failure = repeat(words, done);
    }
    diary.accept("  " + words + " is done");
  }

  private String repeat(String words, String... done) throws IOException, InterruptedException {
    Thread.sleep(500);
    clients.beginCommand(words);
    String failure = clients.awaitCommand();
    return Stream.of(done).anyMatch(failure::contains) ? "" : failure;
  }
}

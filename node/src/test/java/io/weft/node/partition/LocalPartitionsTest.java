package io.weft.node.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LocalPartitionsTest {
  private static final PartitionCall PING = new PartitionCall.Ping();

  private final List<Runnable> due = new ArrayList<>();
  private final List<Consumer<Reply>> heard = new ArrayList<>();
  private final List<Reply> replies = new ArrayList<>();
  private List<LocalPartitions> all = LocalPartitions.of(2, () -> 7, 600_000);

  private void attach(int... partitions) {
    for (int partition : partitions) {
      all.get(partition).attach(due::add, (call, answer) -> heard.add(answer));
    }
  }

  private void turn() {
    List<Runnable> tasks = List.copyOf(due);
    due.clear();
    tasks.forEach(Runnable::run);
  }

  @Test
  void aCallWaitsForItsPartitionToStartAndIsAnsweredInALaterTurn() {
    attach(0);
    all.get(0).call(1, PING, replies::add);
    turn();
    assertThat(heard).isEmpty();

    attach(1);
    turn();
    heard.get(0).accept(Reply.DONE);
    all.get(0).tick();
    assertThat(replies).isEmpty();
    turn();
    assertThat(replies).containsExactly(Reply.DONE);
  }

  @Test
  void aPartitionCanCallItselfButNotOneThatDoesNotExist() {
    attach(0, 1);
    all.get(0).call(0, PING, replies::add);
    all.get(0).call(2, PING, replies::add);
    assertThat(heard).isEmpty();
    assertThat(replies).isEmpty();
    turn();
    assertThat(heard).hasSize(1);
    assertThat(replies).containsExactly(Partitions.unreachable(2, "this node has only 2"));
  }

  @Test
  void aCallThatTimesOutIgnoresItsLateAnswer() {
    all = LocalPartitions.of(2, () -> 7, 0);
    attach(0, 1);
    all.get(0).call(1, PING, replies::add);
    turn();
    all.get(0).tick();
    heard.get(0).accept(Reply.DONE);
    turn();
    assertThat(replies).containsExactly(Partitions.unreachable(1, "it has been silent for 0 ms"));
  }

  @Test
  void aStopAnswersEachCallOnceEvenIfItsCallerTriesAgain() {
    attach(0, 1);
    LocalPartitions caller = all.get(0);
    caller.call(1, PING, reply -> caller.call(1, PING, replies::add));
    caller.failUnanswered();
    assertThat(replies).isEmpty();
    caller.failUnanswered();
    turn();
    heard.forEach(answer -> answer.accept(Reply.DONE));
    turn();
    assertThat(replies).containsExactly(Partitions.unreachable(1, "the node is stopping"));
  }
}

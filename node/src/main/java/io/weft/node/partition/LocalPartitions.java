package io.weft.node.partition;

import io.weft.core.protocol.Reply;
import io.weft.core.wait.Deadline;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * One partition's view of the others in its process. A call and its reply each pass through the
 * inbox of the thread that they are for. For the partition's thread, or for whoever sets the
 * partition up while it has none.
 */
public final class LocalPartitions implements Partitions {
  private final CallInbox inbox = new CallInbox();

  /** Oldest first, which is also the order of their deadlines. */
  private final Set<Pending> unanswered = new LinkedHashSet<>();

  private final int self;
  private final List<LocalPartitions> all;
  private final LongSupplier identity;
  private final long patienceMillis;
  private BiConsumer<PartitionCall, Consumer<Reply>> handler = (call, answer) -> {};

  private final class Pending {
    final int partition;
    final Consumer<Reply> onReply;
    final Deadline deadline = Deadline.afterMillis(patienceMillis);

    Pending(int partition, Consumer<Reply> onReply) {
      this.partition = partition;
      this.onReply = onReply;
    }

    void answer(Reply reply) {
      if (unanswered.remove(this)) {
        onReply.accept(reply);
      }
    }

    void fail(String why) {
      answer(Partitions.unreachable(partition, why));
    }
  }

  private LocalPartitions(
      int self, List<LocalPartitions> all, LongSupplier identity, long patienceMillis) {
    this.self = self;
    this.all = all;
    this.identity = identity;
    this.patienceMillis = patienceMillis;
  }

  /** Makes the views of all of a node's partitions, in their order. */
  public static List<LocalPartitions> of(int count, LongSupplier identity, long patienceMillis) {
    List<LocalPartitions> all = new ArrayList<>();
    for (int partition = 0; partition < count; partition++) {
      all.add(new LocalPartitions(partition, all, identity, patienceMillis));
    }
    return List.copyOf(all);
  }

  /**
   * Starts to take calls, those that have waited too. Call it before the partition's thread starts.
   *
   * @param atNextTurn runs a task on that thread, at the start of a turn; any thread may call it
   */
  public void attach(Executor atNextTurn, BiConsumer<PartitionCall, Consumer<Reply>> onCall) {
    handler = onCall;
    inbox.attach(atNextTurn);
  }

  @Override
  public int self() {
    return self;
  }

  @Override
  public int count() {
    return all.size();
  }

  @Override
  public long identity() {
    return identity.getAsLong();
  }

  @Override
  public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
    Pending pending = new Pending(partition, onReply);
    unanswered.add(pending);
    if (partition < 0 || partition >= all.size()) {
      inbox.post(() -> pending.fail("this node has only " + all.size()));
      return;
    }
    LocalPartitions callee = all.get(partition);
    callee.inbox.post(
        () -> callee.handler.accept(call, reply -> inbox.post(() -> pending.answer(reply))));
  }

  /** Fails the calls that have waited too long. Call it about once a second. */
  public void tick() {
    unanswered.stream()
        .takeWhile(each -> each.deadline.hasPassed())
        .toList()
        .forEach(each -> each.fail("it has been silent for " + patienceMillis + " ms"));
  }

  /** Fails the calls that wait, since the partition's thread is about to end. */
  public void failUnanswered() {
    List.copyOf(unanswered).forEach(each -> each.fail("the node is stopping"));
  }
}

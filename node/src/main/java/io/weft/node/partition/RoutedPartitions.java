package io.weft.node.partition;

import io.weft.core.protocol.Reply;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The view that a replica's broker has of its cluster's partitions. It lasts as long as that
 * broker. For the broker's thread, or for whoever sets it up, except where noted.
 */
public final class RoutedPartitions implements Partitions {
  private final CallInbox inbox = new CallInbox();
  private final Set<Pending> made = new LinkedHashSet<>();
  private final Set<Pending> taken = ConcurrentHashMap.newKeySet();
  private final int self;
  private final CallRouter router;
  private volatile boolean isStopping;
  private BiConsumer<PartitionCall, Consumer<Reply>> handler = (call, answer) -> {};

  /** A call that is answered once, by whoever takes it out of its set. */
  private static final class Pending {
    final int partition;
    final Consumer<Reply> onReply;

    Pending(int partition, Consumer<Reply> onReply) {
      this.partition = partition;
      this.onReply = onReply;
    }

    void answer(Set<Pending> among, Reply reply) {
      if (among.remove(this)) {
        onReply.accept(reply);
      }
    }
  }

  public RoutedPartitions(int self, CallRouter router) {
    this.self = self;
    this.router = router;
  }

  /** See {@link LocalPartitions#attach}. */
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
    return router.count();
  }

  @Override
  public long identity() {
    return router.identity();
  }

  @Override
  public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
    Pending pending = new Pending(partition, onReply);
    made.add(pending);
    if (!isStopping) {
      router.call(partition, call, reply -> inbox.post(() -> pending.answer(made, reply)));
    }
  }

  /**
   * Passes another partition's call to the broker. Any thread may call.
   *
   * @return false if the broker has stopped, and will neither see nor answer the call
   */
  public boolean take(PartitionCall call, Consumer<Reply> answer) {
    Pending pending = new Pending(self, answer);
    taken.add(pending);
    if (isStopping) {
      return !taken.remove(pending);
    }
    inbox.post(
        () -> {
          if (taken.contains(pending)) {
            handler.accept(call, reply -> pending.answer(taken, reply));
          }
        });
    return true;
  }

  /** Fails the calls that wait, its own and the others', since the broker is about to stop. */
  public void failUnanswered() {
    isStopping = true;
    inbox.detach();
    for (Pending each : List.copyOf(taken)) {
      each.answer(taken, Partitions.unreachable(self, "its leader has stepped down"));
    }
    for (Pending each : List.copyOf(made)) {
      each.answer(
          made, Partitions.unreachable(each.partition, "this replica is changing its role"));
    }
  }
}

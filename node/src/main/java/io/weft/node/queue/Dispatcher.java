package io.weft.node.queue;

import io.weft.node.turn.DeferredTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Dispatches one queue's ready messages to its consumers, round-robin, at the end of the node's
 * turn.
 */
final class Dispatcher {
  private static final int TIMER_BYTES = 96;

  final MessageGroups groups;
  final DeferredTask deferred = new DeferredTask(this::run);
  final Runnable wake = this::wake;

  private final List<QueueReader> consumers = new ArrayList<>();
  private final List<QueueReader> draining = new ArrayList<>();
  private final MessageQueue queue;
  private final ConsumerRanks ranks;

  /** During a dispatch, the positions of the consumers that took a message when last asked. */
  private int[] takers = {};

  private int next;
  private boolean groupFreed;
  private boolean isRanked;

  /**
   * While this is not 0, a failed message waits for its redelivery at this time, and all others
   * wait with it.
   */
  private long pausedUntil;

  /** The failed message that {@link #pausedUntil} is for. */
  private @Nullable Slot pausedFor;

  /**
   * Whether the dispatch must start over: a consumer that declined may now want a message, or the
   * consumers' positions in the list have changed.
   */
  private boolean isDealVoid;

  Dispatcher(MessageQueue queue) {
    this.queue = queue;
    groups = new MessageGroups(queue);
    ranks = new ConsumerRanks(queue, consumers);
  }

  void add(QueueReader consumer) {
    queue.fence("a consumer or a browser has come");
    int position = consumers.size();
    while (position > 0
        && ConsumerRanks.priorityOf(consumers.get(position - 1))
            < ConsumerRanks.priorityOf(consumer)) {
      position--;
    }
    consumers.add(position, consumer);
    if (isRanked
        || queue.isExclusive()
        || consumer.consumer.options.exclusive()
        || ranks.areUnequal()) {
      rank();
    }
    if (takers.length < consumers.size()) {
      takers = Arrays.copyOf(takers, 2 * consumers.size());
    }
  }

  void remove(QueueReader consumer) {
    queue.fence("a consumer has gone");
    consumers.remove(consumer);
    draining.remove(consumer);
    isDealVoid = true;
    groups.releaseAfter(consumer, 0);
    if (isRanked) {
      rank();
    }
  }

  /** Acts on a change to the queue's policy or attributes. */
  void onPolicy() {
    queue.fence("its policy has changed");
    rank();
    consumers.forEach(reader -> reader.consumer.onPolicyOf(queue));
  }

  private void rank() {
    if (ranks.elect()) {
      // The groups' owners may get nothing from now on.
      groups.evict(Integer.MAX_VALUE);
    }
    isRanked = ranks.areUnequal();
    if (!consumers.isEmpty()) {
      dealAgain();
    }
  }

  /**
   * Delivers nothing, except to browsers, until this time or until a failed message has left the
   * queue.
   */
  void pauseUntil(long millis, Slot failed) {
    if (millis > pausedUntil) {
      pausedUntil = millis;
      pausedFor = failed;
      queue.context.setTimer(
          millis,
          TIMER_BYTES,
          () -> {
            if (pausedUntil == millis) {
              resume();
            }
          });
    }
  }

  private void resume() {
    pausedUntil = 0;
    pausedFor = null;
    wake();
  }

  /** Ends what waits for the redelivery of a message that is leaving the queue. */
  void onRemoval(Chunk chunk, int index) {
    if (pausedFor != null && pausedFor.equals(Slot.of(chunk, index))) {
      resume();
    }
    groups.onRemoval(chunk, index);
  }

  /** Has every consumer look again at what it passed over, since a group is free. */
  void reconsider() {
    groupFreed = true;
    dealAgain();
  }

  /** Asks every consumer again, also those that have declined in this turn. */
  void dealAgain() {
    isDealVoid = true;
    wake();
  }

  boolean hasOneConsumer() {
    return consumers.size() == 1;
  }

  List<QueueConsumer> consumers() {
    return consumers.stream().map(reader -> reader.consumer).toList();
  }

  @Nullable String whyNoBypass() {
    if (consumers.isEmpty()) {
      return "it has no consumer";
    } else if (isRanked) {
      return "a consumer is exclusive, or has a priority";
    }
    for (QueueReader reader : consumers) {
      if (reader.isBrowser()) {
        return "it is being browsed";
      } else if (reader.hasSelector()) {
        return "a consumer has a selector";
      } else if (reader.consumer.readsSeveral()) {
        return "a consumer reads other queues too";
      } else if (queue.redeliveryFor(reader.consumer.options).isSpent(1)) {
        return "a message may be delivered only once";
      }
    }
    return null;
  }

  boolean hasTakers() {
    return consumers.stream().anyMatch(consumer -> !consumer.isBrowser());
  }

  int countTakers() {
    int count = 0;
    for (QueueReader consumer : consumers) {
      count += consumer.isBrowser() ? 0 : 1;
    }
    return count;
  }

  void wake() {
    queue.context.scheduler().soon(deferred);
  }

  /** Tells the consumer when it has been sent all that it can be. */
  void drain(QueueReader consumer) {
    draining.add(consumer);
    wake();
  }

  private void run() {
    do {
      if (groupFreed && queue.hasReady()) {
        groupFreed = false;
        queue.levels().forEach(PriorityLevel::rewindAll);
      }
      isDealVoid = false;
      deal();
    } while (isDealVoid && queue.hasReady());
    if (!queue.hasReady()) {
      queue.onCaughtUp();
    }
    if (!draining.isEmpty()) {
      draining.removeIf(Dispatcher::finishDrain);
    }
    if (queue.bypass != null) {
      queue.bypass.onDispatched();
    }
  }

  private static boolean finishDrain(QueueReader reader) {
    boolean isDrained = reader.isDrained();
    if (isDrained) {
      reader.consumer.onDrained(reader);
    }
    return isDrained;
  }

  /** Deals to the consumers of each priority in turn. */
  private void deal() {
    int from = 0;
    for (int to = 1; isRanked && to < consumers.size(); to++) {
      if (ConsumerRanks.priorityOf(consumers.get(to))
          != ConsumerRanks.priorityOf(consumers.get(from))) {
        deal(from, to);
        from = to;
      }
    }
    deal(from, consumers.size());
  }

  /** Goes round some of the consumers, leaving out each from the time it declines. */
  private void deal(int from, int to) {
    int all = to - from;
    int first = next >= from && next < to ? next : from;
    int count = 0;
    for (int i = 0; i < all && mayDeal(); i++) {
      count = offer(first + i < to ? first + i : first + i - all, count);
    }
    while (count > 0 && mayDeal()) {
      int asked = count;
      count = 0;
      for (int i = 0; i < asked && mayDeal(); i++) {
        count = offer(takers[i], count);
      }
    }
  }

  private boolean mayDeal() {
    return queue.hasReady() && !isDealVoid;
  }

  /** Asks one consumer, and returns how many consumers have now taken a message in this round. */
  private int offer(int position, int count) {
    QueueReader reader = consumers.get(position);
    if ((isRanked || pausedUntil != 0)
        && !reader.isBrowser()
        && (pausedUntil != 0 || !ranks.admit(reader, groups.size() > 0))) {
      reader.onPassedOver();
      return count;
    }
    if (!reader.deliverNext()) {
      return count;
    }
    next = position + 1;
    takers[count] = position;
    return count + 1;
  }
}

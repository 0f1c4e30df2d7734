package io.weft.node.queue;

import io.weft.node.turn.DeferredTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Dispatches one queue's ready messages to its consumers, round-robin, at the end of the node's
 * turn.
 */
final class Dispatcher {
  final MessageGroups groups;
  final DeferredTask deferred = new DeferredTask(this::run);
  final Runnable wake = this::wake;

  private final List<QueueConsumer> consumers = new ArrayList<>();
  private final List<QueueConsumer> draining = new ArrayList<>();
  private final MessageQueue queue;

  /** During a dispatch, the positions of the consumers that took a message when last asked. */
  private int[] takers = {};

  private int next;
  private boolean groupFreed;

  /**
   * Whether the dispatch must start over: a consumer that declined may now want a message, or the
   * consumers' positions in the list have changed.
   */
  private boolean isDealVoid;

  Dispatcher(MessageQueue queue) {
    this.queue = queue;
    groups = new MessageGroups(queue);
  }

  void add(QueueConsumer consumer) {
    consumers.add(consumer);
    if (takers.length < consumers.size()) {
      takers = Arrays.copyOf(takers, 2 * consumers.size());
    }
  }

  void remove(QueueConsumer consumer) {
    consumers.remove(consumer);
    isDealVoid = true;
    groups.releaseAfter(consumer, 0);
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

  boolean hasTakers() {
    return consumers.stream().anyMatch(consumer -> !consumer.isBrowser());
  }

  int countTakers() {
    int count = 0;
    for (QueueConsumer consumer : consumers) {
      count += consumer.isBrowser() ? 0 : 1;
    }
    return count;
  }

  void wake() {
    queue.context.scheduler().soon(deferred);
  }

  /** Tells the consumer when it has been sent all that it can be. */
  void drain(QueueConsumer consumer) {
    if (!draining.contains(consumer)) {
      draining.add(consumer);
    }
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
      draining.removeIf(QueueConsumer::finishDrains);
    }
  }

  /** Goes round the consumers, leaving out each from the time it declines. */
  private void deal() {
    int all = consumers.size();
    int first = next < all ? next : 0;
    int count = 0;
    for (int i = 0; i < all && mayDeal(); i++) {
      count = offer(first + i < all ? first + i : first + i - all, count);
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
    if (!consumers.get(position).deliverNext()) {
      return count;
    }
    next = position + 1;
    takers[count] = position;
    return count + 1;
  }
}

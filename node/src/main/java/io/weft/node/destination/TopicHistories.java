package io.weft.node.destination;

import io.weft.core.message.Envelope;
import io.weft.node.memory.MemoryUse;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import io.weft.node.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * The latest messages of the topics whose policy keeps some for retroactive consumers. For the
 * node's thread.
 */
final class TopicHistories {
  /** The heap that an entry takes besides its message. */
  private static final int KEPT_BYTES = 96;

  private final Map<Topic, ArrayDeque<Kept>> byTopic = new HashMap<>();
  private final MessageHeap heap;
  private final Scheduler scheduler;
  private long bytes;

  private record Kept(long stamp, StoredMessage message, ClientIdentity sender) {}

  TopicHistories(MessageHeap heap, Scheduler scheduler) {
    this.heap = heap;
    this.scheduler = scheduler;
  }

  boolean has(Topic topic) {
    return byTopic.containsKey(topic);
  }

  void add(Topic topic, StoredMessage message, ClientIdentity sender) {
    byTopic
        .computeIfAbsent(topic, key -> new ArrayDeque<>(1))
        .add(new Kept(scheduler.stamp(), message.retain(), sender));
    charge(message, 1);
    trim(topic);
  }

  private void charge(StoredMessage message, int sign) {
    bytes += (long) sign * (message.footprint() + KEPT_BYTES);
    heap.account().charge(MemoryUse.INDEX, (long) sign * KEPT_BYTES);
  }

  /**
   * Drops a topic's oldest messages while it has more than its policy says, or all topics together
   * have too many.
   */
  void trim(Topic topic) {
    ArrayDeque<Kept> history = byTopic.get(topic);
    while (history != null
        && !history.isEmpty()
        && (history.size() > topic.policy().retroactiveMessages() || bytes > heap.limit() / 16)) {
      StoredMessage oldest = history.remove().message();
      charge(oldest, -1);
      heap.release(oldest);
    }
    if (history != null && history.isEmpty()) {
      byTopic.remove(topic);
    }
  }

  /** Adds to a new subscription what it would have got of the histories, oldest first. */
  void replayTo(NamedSubscription subscription) {
    byTopic.entrySet().stream()
        .filter(each -> each.getKey().audience.contains(subscription.topic()))
        .flatMap(each -> each.getValue().stream())
        .filter(
            kept ->
                !hasExpired(kept.message())
                    && subscription.wants(heap.view(kept.message()), kept.sender()))
        .sorted(Comparator.comparingLong(Kept::stamp))
        .forEach(kept -> subscription.queue().add(kept.message(), 0));
  }

  private boolean hasExpired(StoredMessage message) {
    long expiration = Envelope.expiration(message.bytes(), 0);
    return expiration != 0 && expiration <= scheduler.now();
  }
}

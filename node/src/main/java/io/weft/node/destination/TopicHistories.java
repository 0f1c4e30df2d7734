package io.weft.node.destination;

import io.weft.core.message.Envelope;
import io.weft.node.memory.MemoryUse;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import io.weft.node.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The latest messages of the topics whose policy keeps some for retroactive consumers. For the
 * node's thread.
 */
final class TopicHistories {
  /** The heap that an entry takes besides its message. */
  private static final int KEPT_BYTES = 96;

  private final Map<Topic, History> byTopic = new LinkedHashMap<>();
  private final MessageHeap heap;
  private final Scheduler scheduler;
  private long bytes;

  private record Kept(long stamp, StoredMessage message, ClientIdentity sender) {}

  private static final class History {
    final ArrayDeque<Kept> messages = new ArrayDeque<>(1);
    long bytes;
  }

  TopicHistories(MessageHeap heap, Scheduler scheduler) {
    this.heap = heap;
    this.scheduler = scheduler;
  }

  boolean has(Topic topic) {
    return byTopic.containsKey(topic);
  }

  /**
   * While all topics together have too much, those with more than their share lose their oldest
   * messages.
   */
  void add(Topic topic, StoredMessage message, ClientIdentity sender) {
    History own = byTopic.computeIfAbsent(topic, key -> new History());
    own.messages.add(new Kept(scheduler.stamp(), message.retain(), sender));
    charge(own, message, 1);
    trim(topic);
    while (bytes > heap.limit() / 16) {
      dropOldest(
          own.bytes > bytes / byTopic.size()
              ? topic
              : Collections.max(
                      byTopic.entrySet(), Comparator.comparingLong(each -> each.getValue().bytes))
                  .getKey());
    }
  }

  private void charge(History history, StoredMessage message, int sign) {
    long change = (long) sign * (message.footprint() + KEPT_BYTES);
    history.bytes += change;
    bytes += change;
    heap.account().charge(MemoryUse.INDEX, (long) sign * KEPT_BYTES);
  }

  /** Drops a topic's oldest messages while it has more than its policy says. */
  void trim(Topic topic) {
    History history = byTopic.get(topic);
    while (history != null && history.messages.size() > topic.policy().retroactiveMessages()) {
      dropOldest(topic);
    }
  }

  private void dropOldest(Topic topic) {
    History history = Objects.requireNonNull(byTopic.get(topic));
    StoredMessage oldest = history.messages.remove().message();
    charge(history, oldest, -1);
    heap.release(oldest);
    if (history.messages.isEmpty()) {
      byTopic.remove(topic);
    }
  }

  /** Adds to a new subscription what it would have got of the histories, oldest first. */
  void replayTo(NamedSubscription subscription) {
    byTopic.entrySet().stream()
        .filter(each -> each.getKey().audience.contains(subscription.topic()))
        .flatMap(each -> each.getValue().messages.stream())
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

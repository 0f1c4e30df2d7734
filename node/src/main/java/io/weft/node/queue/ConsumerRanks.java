package io.weft.node.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a queue's consumers may have its next message, where some are exclusive or have
 * a higher priority than others.
 */
final class ConsumerRanks {
  private final MessageQueue queue;

  /** By priority, highest first, and then by age. */
  private final List<QueueReader> readers;

  /** The consumer that gets every message, if there is one. */
  private @Nullable QueueReader exclusive;

  /**
   * An open consumer that was exclusive before. Its successor waits until it has settled its
   * messages, which would otherwise be overtaken.
   */
  private @Nullable QueueReader deposed;

  ConsumerRanks(MessageQueue queue, List<QueueReader> readers) {
    this.queue = queue;
    this.readers = readers;
  }

  static int priorityOf(QueueReader reader) {
    return reader.consumer.options.priority();
  }

  /** Whether the consumers are not simply to take turns. */
  boolean areUnequal() {
    return exclusive != null
        || (!readers.isEmpty()
            && priorityOf(readers.get(0)) != priorityOf(readers.get(readers.size() - 1)));
  }

  /**
   * Chooses the exclusive consumer anew, and tells whether it is another. The first that asked to
   * be has it, as on ActiveMQ Classic. An exclusive queue keeps its consumer for as long as that
   * stays, as on Artemis.
   */
  boolean elect() {
    QueueReader before = exclusive;
    exclusive = null;
    QueueReader ofQueue = null;
    for (int i = 0; i < readers.size() && exclusive == null; i++) {
      QueueReader reader = readers.get(i);
      exclusive = reader.consumer.options.exclusive() ? reader : null;
      ofQueue = reader == before || (ofQueue == null && !reader.isBrowser()) ? reader : ofQueue;
    }
    exclusive = exclusive == null && queue.isExclusive() ? ofQueue : exclusive;
    if (deposed == null || deposed.consumer.isSettled() || !readers.contains(deposed)) {
      deposed = before;
    }
    if (deposed == exclusive || !readers.contains(deposed)) {
      deposed = null;
    }
    if (deposed != null) {
      deposed.consumer.isAwaited = true;
    }
    return exclusive != before;
  }

  /**
   * Whether a consumer may take a message. On other brokers a consumer of a higher priority would
   * already have fetched all that its window holds. Weft's consumers fetch little ahead, so that
   * same number of messages is kept for it in the queue.
   *
   * @param hasGroups whether the queue has message groups. No messages are kept then, since they
   *     may belong to the asking consumer's groups
   */
  boolean admit(QueueReader reader, boolean hasGroups) {
    if (exclusive != null) {
      return reader == exclusive && (deposed == null || deposed.consumer.isSettled());
    }
    long reserved = 0;
    for (int i = 0; !hasGroups && priorityOf(readers.get(i)) > priorityOf(reader); i++) {
      reserved += readers.get(i).wantsAllOf(reader) ? readers.get(i).consumer.reserved() : 0;
    }
    return queue.countReady() > reserved;
  }
}

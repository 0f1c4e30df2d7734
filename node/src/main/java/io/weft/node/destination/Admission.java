package io.weft.node.destination;

import io.weft.node.policy.Policies;
import io.weft.node.policy.Quota;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the queues that a send would enter can take it, as far as their quotas and their
 * shares of the disk go. For the node's thread.
 */
public final class Admission {
  private final List<MessageQueue> scratch = new ArrayList<>();
  private final Routing routing;
  private final Store store;
  private boolean hasQuotas;

  Admission(MessageHeap heap, Store store) {
    this.store = store;
    routing = new Routing(heap);
  }

  void setHasQuotas(boolean value) {
    hasQuotas = value;
  }

  /**
   * Every queue that a message sent to a target may enter. The list is good until the next call.
   */
  List<MessageQueue> queuesOf(SendTarget target) {
    scratch.clear();
    List<Destination> reach = target.reach();
    for (int i = 0; i < reach.size(); i++) {
      reach.get(i).listQueues(scratch);
    }
    return scratch;
  }

  /** The most producer credit that one route to a target may have. */
  public long creditLimit(SendTarget target) {
    return hasQuotas
        ? queuesOf(target).stream()
            .mapToLong(queue -> queue.load().creditLimit())
            .min()
            .orElse(Long.MAX_VALUE)
        : Long.MAX_VALUE;
  }

  /** Whether a quota may refuse a send to a target, now or once a topic has a subscription. */
  public boolean mayRefuse(SendTarget target) {
    return (hasQuotas || target.address().equals(Policies.SCHEDULED))
        && (target.reach().stream().anyMatch(each -> each.policy().quota().is(Quota.WhenFull.FAIL))
            || queuesOf(target).stream()
                .anyMatch(queue -> queue.load().quota().is(Quota.WhenFull.FAIL)));
  }

  /** Why the journal cannot take so many more bytes for a target, or null if it can. */
  public @Nullable String whyNoDisk(SendTarget target, long bytes) {
    List<MessageQueue> queues = queuesOf(target);
    MessageQueue largest = null;
    for (int i = 0; i < queues.size(); i++) {
      largest =
          largest == null || queues.get(i).load().journalled() > largest.load().journalled()
              ? queues.get(i)
              : largest;
    }
    if (store.hasRoomFor(bytes + (largest == null ? 0 : largest.load().diskLeftToOthers()))) {
      return null;
    }
    if (largest == null || !store.hasRoomFor(bytes)) {
      return Store.DISK_FULL;
    }
    largest.load().onRefusedDisk();
    String cause =
        "the "
            + largest.origin()
            + " holds so much that the rest of the node's disk, or of its diskLimit, is kept for other queues";
    target.reach().get(0).warnOfFull("Persistent sends wait", () -> cause);
    return Store.DISK_FULL + " here: " + cause;
  }

  /** Adds up the sends that are to be published together, and finds a quota that refuses them. */
  public final class QuotaCheck {
    private final Map<MessageQueue, long[]> added = new HashMap<>();

    /** Adds a send, and returns why a quota refuses it, or null. */
    public @Nullable String add(SendTarget target, StoredMessage message, ClientIdentity sender) {
      routing.clear();
      target.route(message, sender, routing);
      for (MessageQueue queue : routing.queues) {
        long[] countAndLength = added.computeIfAbsent(queue, key -> new long[2]);
        countAndLength[0]++;
        countAndLength[1] += message.length();
        if (queue.load().refuses(countAndLength[0], countAndLength[1])) {
          return "the " + queue.origin() + " would pass " + queue.load().quota();
        }
      }
      return null;
    }
  }
}

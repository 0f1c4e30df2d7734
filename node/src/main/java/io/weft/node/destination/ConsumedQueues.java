package io.weft.node.destination;

import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.selector.MessageSelector;
import io.weft.node.memory.MemoryUse;
import io.weft.node.policy.Policies;
import io.weft.node.queue.QueueConsumer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The queues of one consumer or browser. It keeps those that it names from being forgotten. Those
 * that it only matches come and go. For the node's thread.
 */
public final class ConsumedQueues {
  /** About the heap that a consumer takes in each queue that it matches. */
  private static final int MATCH_BYTES = 400;

  private final Set<QueueDestination> named = new LinkedHashSet<>(2);
  private final List<Pattern> patterns = new ArrayList<>(0);
  private final List<Address> sharedQueues = new ArrayList<>(0);

  /** The queues that the patterns have matched, each with what runs at its deletion. */
  private final Map<QueueDestination, Runnable> matched = new HashMap<>(0);

  private final Destinations destinations;
  private final UserAccount account;
  private final @Nullable MessageSelector selector;
  private @Nullable QueueConsumer consumer;

  private record Pattern(Predicate<String> names, @Nullable MessageSelector selector) {}

  ConsumedQueues(
      Destinations destinations, UserAccount account, @Nullable MessageSelector selector) {
    this.destinations = destinations;
    this.account = account;
    this.selector = selector;
  }

  void addWildcard(Address wildcard) {
    patterns.add(new Pattern(new Wildcard(wildcard.name())::matches, selector));
  }

  /**
   * Adds a queue, and the one that is named before its {@code ::}, of which it takes what its
   * filter lets through.
   */
  void add(QueueDestination queue, @Nullable Address shared) {
    named.add(queue);
    if (shared != null) {
      MessageSelector filter = queue.filter();
      MessageSelector both =
          filter == null || selector == null
              ? (filter == null ? selector : filter)
              : filter.and(selector);
      patterns.add(new Pattern(shared.name()::equals, both));
      sharedQueues.add(shared);
    }
  }

  /** Whether a queue must be in the journal before the consumer counts on it. */
  public boolean needsSync() {
    return named.stream().anyMatch(QueueDestination::isLasting);
  }

  /** Has a consumer read the queues, now and as they are made, until {@link #close}. */
  public void open(QueueConsumer reader) {
    consumer = reader;
    sharedQueues.forEach(each -> destinations.homes().awaited.merge(each, 1, Integer::sum));
    for (QueueDestination queue : named) {
      queue.retain();
      reader.read(queue.queue(), selector);
    }
    if (!patterns.isEmpty()) {
      destinations.awaitingQueues.add(this);
      for (Destination each : destinations.all()) {
        if (each instanceof QueueDestination queue) {
          offer(queue);
        }
      }
    }
  }

  void offer(QueueDestination queue) {
    Address address = queue.address();
    Address topic = queue.guardedTopic();
    if (address.isTemporary()
        || address.equals(Policies.SCHEDULED)
        || named.contains(queue)
        || (topic != null && !account.allows(Right.CONSUME, topic))) {
      return;
    }
    patterns.stream()
        .filter(pattern -> pattern.names().test(address.name()))
        .findFirst()
        .ifPresent(
            pattern -> {
              QueueConsumer reader = Objects.requireNonNull(consumer);
              Runnable onDeletion =
                  () -> {
                    reader.forget(queue.queue());
                    forget(queue);
                  };
              matched.put(queue, onDeletion);
              queue.watch(onDeletion);
              destinations.memory().charge(MemoryUse.CONNECTIONS, MATCH_BYTES);
              reader.read(queue.queue(), pattern.selector());
            });
  }

  private void forget(QueueDestination queue) {
    queue.unwatch(Objects.requireNonNull(matched.remove(queue)));
    destinations.memory().charge(MemoryUse.CONNECTIONS, -MATCH_BYTES);
  }

  /** Call it when the consumer has been detached. */
  public void close() {
    destinations.awaitingQueues.remove(this);
    sharedQueues.forEach(
        each ->
            destinations
                .homes()
                .awaited
                .computeIfPresent(each, (same, count) -> count == 1 ? null : count - 1));
    named.forEach(Destination::release);
    List.copyOf(matched.keySet()).forEach(this::forget);
  }
}

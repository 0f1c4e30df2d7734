package io.weft.node.queue;

import java.util.LinkedHashMap;
import java.util.Map;

/** Which consumer has each message group of a queue. */
final class Groups {
  /** Past this, the group that was quiet for longest is forgotten, and may move. */
  private static final int LIMIT = 100_000;

  private final Map<String, Owner> owners = new LinkedHashMap<>(16, 0.75f, true);
  private final Runnable onFreed;

  /** {@code since} is the number of the consumer's first delivery of the group. */
  private record Owner(QueueConsumer consumer, long since) {}

  /** {@code onFreed} runs when a group loses its consumer. */
  Groups(Runnable onFreed) {
    this.onFreed = onFreed;
  }

  /** Gives the group to the consumer unless another has it, and tells whether it has it now. */
  boolean claim(String group, QueueConsumer consumer, long delivery) {
    Owner owner = owners.get(group);
    if (owner != null) {
      return owner.consumer() == consumer;
    }
    owners.put(group, new Owner(consumer, delivery));
    if (owners.size() > LIMIT) {
      close(owners.keySet().iterator().next());
    }
    return true;
  }

  void close(String group) {
    owners.remove(group);
    onFreed.run();
  }

  /** Frees the groups that a consumer was first sent after a delivery. */
  void releaseAfter(QueueConsumer consumer, long delivery) {
    if (owners
        .values()
        .removeIf(owner -> owner.consumer() == consumer && owner.since() > delivery)) {
      onFreed.run();
    }
  }
}

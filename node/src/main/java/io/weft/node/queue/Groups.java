package io.weft.node.queue;

import java.util.LinkedHashMap;
import java.util.Map;

/** Which consumer has each message group of a queue. */
final class Groups {
  /** Past this, the group that was quiet for longest is forgotten, and may move. */
  private static final int LIMIT = 100_000;

  private final Map<String, QueueConsumer> owners = new LinkedHashMap<>(16, 0.75f, true);

  /** Gives the group to the consumer unless another has it, and tells whether it has it now. */
  boolean claim(String group, QueueConsumer consumer) {
    QueueConsumer owner = owners.putIfAbsent(group, consumer);
    if (owners.size() > LIMIT) {
      owners.remove(owners.keySet().iterator().next());
    }
    return owner == null || owner == consumer;
  }

  void close(String group) {
    owners.remove(group);
  }

  /** Frees a consumer's groups, and tells whether it had any. */
  boolean release(QueueConsumer consumer) {
    return owners.values().removeIf(owner -> owner == consumer);
  }
}

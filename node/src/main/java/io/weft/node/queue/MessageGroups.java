package io.weft.node.queue;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which consumer owns each message group of a queue. Groups are keyed by a hash of their
 * ids.
 */
final class MessageGroups {
  /**
   * Past this, the group that was quiet for longest is forgotten, and may move to another consumer.
   */
  private static final int LIMIT = 100_000;

  private static final int GROUP_BYTES = 112;
  private static final int PASSED_BYTES = 176;

  /** The heap that a pause takes, with its timer. */
  private static final int PAUSE_BYTES = 224;

  private final MessageQueue queue;

  /**
   * The groups with a failed message that waits for its redelivery. A pause outlasts the group's
   * consumer.
   */
  private Map<Long, Pause> pauses = new HashMap<>();

  private Map<Long, Group> groups = newTable();

  /** The most that the table has held, which its array is still sized for. */
  private int peak;

  private record Pause(long until, Slot failed) {}

  /** One group's consumer, and where other consumers have passed over its messages. */
  static final class Group {
    /** The group's owner; null once the group is closed. */
    private @Nullable QueueReader consumer;

    /** The number of the consumer's first delivery of the group. */
    private long since;

    /** For each priority, the first position that was passed over, and one more than the last. */
    private long @Nullable [] passed;

    boolean isOwnedByOtherThan(QueueReader asking) {
      return consumer != null && consumer != asking;
    }

    long firstPassed(int priority) {
      return passed == null ? 0 : passed[2 * priority];
    }

    long lastPassed(int priority) {
      return passed == null ? -1 : passed[2 * priority + 1] - 1;
    }

    private boolean isPassedIn(PriorityLevel level) {
      return firstPassed(level.priority) <= lastPassed(level.priority);
    }

    private int footprint() {
      return GROUP_BYTES + (passed == null ? 0 : PASSED_BYTES);
    }
  }

  MessageGroups(MessageQueue queue) {
    this.queue = queue;
  }

  private static Map<Long, Group> newTable() {
    return new LinkedHashMap<>(16, 0.75f, true);
  }

  int size() {
    return groups.size();
  }

  /**
   * Gives a message's group to the consumer unless another has it or it is paused, and tells
   * whether it has it now. The consumer then takes the message, or else passes over it.
   */
  boolean claim(long id, QueueReader consumer, long delivery, Chunk chunk, int index) {
    Group group = groups.get(id);
    if (group == null) {
      group = new Group();
      groups.put(id, group);
      peak = Math.max(peak, groups.size());
      queue.context.groupTables.onGrown(this, GROUP_BYTES);
    }
    int at = 2 * chunk.level.priority;
    long position = chunk.base + index;
    if (group.isOwnedByOtherThan(consumer) || (!pauses.isEmpty() && pauses.containsKey(id))) {
      notePassed(group, at, position);
      return false;
    }
    if (group.consumer == null) {
      group.consumer = consumer;
      group.since = delivery;
    }
    // A consumer with no selector has taken all of the group's earlier messages of this priority.
    if (group.passed != null && (!consumer.hasSelector() || group.passed[at] == position)) {
      group.passed[at] = Math.max(group.passed[at], position + 1);
    }
    return true;
  }

  private void notePassed(Group group, int at, long position) {
    long[] passed = group.passed;
    if (passed == null) {
      passed = new long[2 * MessageQueue.PRIORITIES];
      group.passed = passed;
      queue.context.groupTables.onGrown(this, PASSED_BYTES);
    }
    boolean isFirst = passed[at] >= passed[at + 1];
    passed[at] = isFirst ? position : Math.min(passed[at], position);
    passed[at + 1] = Math.max(passed[at + 1], position + 1);
  }

  /** Frees a group, whose closing message is in this chunk. */
  void close(long id, Chunk chunk) {
    Group group = Objects.requireNonNull(groups.get(id));
    group.consumer = null;
    if (!revisit(group, chunk)) {
      groups.remove(id);
      forget(group);
    }
  }

  /**
   * Has the consumers look again at the group's messages that they passed over, and tells whether
   * there are any.
   */
  private boolean revisit(Group group, @Nullable Chunk near) {
    boolean isSought = false;
    for (PriorityLevel level : queue.levels()) {
      if (group.isPassedIn(level)) {
        isSought = true;
        level.revisit(group, near);
      }
    }
    if (isSought) {
      queue.dispatcher.dealAgain();
    }
    return isSought;
  }

  /**
   * Gives none of a group's messages to anyone until this time, or until a failed one has left the
   * queue.
   */
  void pause(long id, long millis, Slot failed) {
    Pause before = pauses.get(id);
    if (before == null || before.until() < millis) {
      Pause pause = new Pause(millis, failed);
      pauses.put(id, pause);
      queue.context.setTimer(
          millis,
          PAUSE_BYTES,
          () -> {
            if (pause.equals(pauses.get(id))) {
              resume(id);
            }
          });
    }
  }

  void onRemoval(Chunk chunk, int index) {
    Pause pause = pauses.isEmpty() ? null : pauses.get(chunk.group(index));
    if (pause != null && pause.failed().equals(Slot.of(chunk, index))) {
      resume(chunk.group(index));
    }
  }

  private void resume(long id) {
    pauses.remove(id);
    // A HashMap never shrinks, so replace it once it is empty.
    pauses = pauses.isEmpty() ? new HashMap<>() : pauses;
    Group group = groups.get(id);
    if (group != null) {
      revisit(group, null);
    }
  }

  /** Frees the groups whose first delivery to this consumer has a number above {@code delivery}. */
  void releaseAfter(QueueReader consumer, long delivery) {
    for (Iterator<Group> all = groups.values().iterator(); all.hasNext(); ) {
      Group group = all.next();
      if (group.consumer == consumer && group.since > delivery) {
        all.remove();
        forget(group);
      }
    }
    shrink();
  }

  /** Forgets the groups that have been quiet for longest. */
  void evict(int count) {
    Iterator<Group> oldest = groups.values().iterator();
    for (int i = 0; i < count && oldest.hasNext(); i++) {
      Group group = oldest.next();
      oldest.remove();
      forget(group);
    }
    shrink();
  }

  /** Keeps this table, and all of the node's together, within their limits. */
  void enforceLimits() {
    if (groups.size() > LIMIT) {
      evict(groups.size() - LIMIT);
    }
    queue.context.groupTables.enforceLimit();
  }

  private void forget(Group group) {
    group.consumer = null;
    queue.context.groupTables.onShrunk(this, group.footprint());
    if (group.passed != null && queue.levels().stream().anyMatch(group::isPassedIn)) {
      queue.dispatcher.reconsider();
    }
  }

  private void shrink() {
    if (peak > 64 && groups.size() < peak / 4) {
      Map<Long, Group> smaller = newTable();
      smaller.putAll(groups);
      groups = smaller;
      peak = groups.size();
    }
  }
}

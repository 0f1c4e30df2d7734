package io.weft.jms.engine;

import io.weft.core.protocol.Reply;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ids of the messages that one consumer has acknowledged lately. If the link is lost before the
 * node has those acknowledgements safe, it delivers them again, and they are known and passed over.
 */
final class RecentAcks {
  /** More than fit in a window. Past it, a message may be seen twice, flagged as redelivered. */
  private static final int LIMIT = 32_768;

  private final Set<Long> expected = new LinkedHashSet<>();
  private long[] recent = new long[16];
  private long start;
  private long end;

  void add(long id) {
    if (end - start == recent.length) {
      makeRoom();
    }
    recent[(int) end++ & (recent.length - 1)] = id;
  }

  private void makeRoom() {
    if (recent.length == LIMIT) {
      start++;
      return;
    }
    long[] larger = new long[2 * recent.length];
    for (long at = start; at < end; at++) {
      larger[(int) at & (larger.length - 1)] = recent[(int) at & (recent.length - 1)];
    }
    recent = larger;
  }

  /** What to run once all acknowledgements so far are known to be safe; null if there are none. */
  @Nullable Runnable checkpoint() {
    long safe = end;
    return start == end ? null : () -> start = Math.max(start, safe);
  }

  void onLinkLost() {
    while (start < end) {
      expect(recent[(int) start++ & (recent.length - 1)]);
    }
  }

  /** The message is acknowledged, but the node does not know. */
  void expect(long id) {
    expected.add(id);
    if (expected.size() > 2 * LIMIT) {
      expected.remove(expected.iterator().next());
    }
  }

  /** Drops the ids that a new link's node may use for other messages. */
  void onLink(Reply.Opened before, Reply.Opened now) {
    expected.removeIf(id -> !meansTheSame(id, before, now));
  }

  static boolean meansTheSame(long id, Reply.Opened before, Reply.Opened now) {
    return id > 0 ? now.continues(before) : now.incarnation() == before.incarnation();
  }

  /** Tells, once, that a delivery is of a message that was acknowledged. */
  boolean recognizes(Delivery delivery) {
    return delivery.count > 1 && !expected.isEmpty() && expected.remove(delivery.id);
  }
}

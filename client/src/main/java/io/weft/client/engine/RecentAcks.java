package io.weft.client.engine;

import io.weft.core.protocol.Reply;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The ids of the messages that one consumer has acknowledged lately. If the link is lost before
 * those acknowledgements are durable, the node delivers the messages again, and the client
 * recognizes and skips them.
 */
final class RecentAcks {
  /**
   * The most ids kept, which is more than fit in a prefetch window. Past it, a message may be seen
   * twice, flagged as redelivered.
   */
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

  /**
   * What to run once all acknowledgements so far are known to be durable; null if there are none.
   */
  @Nullable Runnable checkpoint() {
    long safe = end;
    return start == end ? null : () -> start = Math.max(start, safe);
  }

  void onLinkLost() {
    while (start < end) {
      expect(recent[(int) start++ & (recent.length - 1)]);
    }
  }

  /**
   * Records a message that the application has acknowledged, but that the node may deliver again.
   */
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

  /**
   * Whether a delivery repeats a message that was acknowledged. A match removes the id, so it is
   * true only once.
   */
  boolean recognizes(Delivery delivery) {
    return delivery.count > 1 && !expected.isEmpty() && expected.remove(delivery.id);
  }
}

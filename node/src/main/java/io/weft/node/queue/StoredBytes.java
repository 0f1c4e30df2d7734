package io.weft.node.queue;

import io.weft.node.store.MessageOutline;
import java.util.HashMap;
import java.util.Map;

/**
 * How many bytes of each user's messages the queues hold. Every user is counted, so that a limit
 * can be set at any time. A <em>sender</em> is the {@linkplain MessageOutline#hash hash} of a
 * message's {@code JMSXUserID}, or 0 for a message that does not count. For the node's thread.
 */
public final class StoredBytes {
  private final Map<Long, long[]> counts = new HashMap<>();

  /** The sender that was counted last. Only its count may be 0. */
  private long latest;

  private long[] ofLatest = new long[1];

  /** Counts a message in, or with a negative length out. */
  public void add(long sender, int length) {
    if (sender == 0) {
      return;
    }
    if (sender != latest) {
      if (ofLatest[0] == 0) {
        counts.remove(latest);
      }
      latest = sender;
      ofLatest = counts.computeIfAbsent(sender, unknown -> new long[1]);
    }
    ofLatest[0] += length;
  }

  public long of(String user) {
    long[] count = counts.get(MessageOutline.hash(user));
    return count == null ? 0 : count[0];
  }
}

package io.weft.node.policy;

import io.weft.core.settings.Printable;
import java.util.StringJoiner;

/**
 * The most that one queue or subscription may hold. A message counts until it is acknowledged.
 *
 * @param messages {@link Long#MAX_VALUE} for no limit, as for {@code bytes}
 */
public record Quota(long messages, long bytes, WhenFull whenFull) {
  /** What becomes of a send to a queue that has reached its quota. */
  public enum WhenFull {
    WAIT,
    FAIL,
    DROP_OLDEST
  }

  /** Whether there is a limit, and this is what happens at it. */
  public boolean is(WhenFull action) {
    return whenFull == action && hasLimit();
  }

  public boolean hasLimit() {
    return messages < Long.MAX_VALUE || bytes < Long.MAX_VALUE;
  }

  public boolean isReachedBy(long heldMessages, long heldBytes) {
    return heldMessages >= messages || heldBytes >= bytes;
  }

  public boolean isPassedBy(long heldMessages, long heldBytes) {
    return heldMessages > messages || heldBytes > bytes;
  }

  @Override
  public String toString() {
    StringJoiner limits = new StringJoiner(", ", "its quota (", ")");
    if (messages < Long.MAX_VALUE) {
      limits.add("maxMessages = " + messages);
    }
    if (bytes < Long.MAX_VALUE) {
      limits.add("maxBytes = " + Printable.size(bytes));
    }
    return limits.toString();
  }
}

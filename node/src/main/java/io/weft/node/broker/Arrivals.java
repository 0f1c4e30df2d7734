package io.weft.node.broker;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The node's budget for frames and large messages that have arrived in part. A connection whose
 * message does not fit is not read until it does. One at a time may pass the budget, in the order
 * of asking, so parts of messages can never keep each other from becoming whole.
 */
final class Arrivals {
  private final Set<Share> waiting = new LinkedHashSet<>();
  private final long limit;

  /** What all but the favoured connection hold. */
  private long used;

  private @Nullable Share favoured;

  Arrivals(long limit) {
    this.limit = limit;
  }

  /** Whether buffers should be no larger than they must. */
  boolean isShort() {
    return used > limit / 2;
  }

  boolean isContended() {
    return !waiting.isEmpty();
  }

  private void wakeWhoCanGoOn() {
    for (Share each : waiting.isEmpty() ? List.<Share>of() : List.copyOf(waiting)) {
      if (each.tryAdmit()) {
        waiting.remove(each);
        each.waits = false;
        each.wake.run();
      }
    }
  }

  /** One connection's part. */
  final class Share {
    private final Runnable wake;
    private long held;
    private long wanted;
    private boolean waits;

    /** {@code wake} runs at the end of each wait. */
    Share(Runnable wake) {
      this.wake = wake;
    }

    /** Whether it may go on towards holding so many bytes. If not, it waits. */
    boolean ask(long bytes) {
      wanted = bytes;
      if (!waits && !tryAdmit()) {
        waits = true;
        waiting.add(this);
      }
      return !waits;
    }

    private boolean tryAdmit() {
      if (equals(favoured) || wanted <= held || used + wanted - held <= limit) {
        return true;
      }
      if (favoured != null) {
        return false;
      }
      favoured = this;
      used -= held;
      return true;
    }

    boolean isWaiting() {
      return waits;
    }

    /** Says what it holds now, and whether the message that it asked for is out of the way. */
    void hold(long bytes, boolean finished) {
      boolean freed = bytes < held;
      if (!equals(favoured)) {
        used += bytes - held;
      } else if (finished) {
        favoured = null;
        used += bytes;
        freed = true;
      }
      held = bytes;
      if (freed) {
        wakeWhoCanGoOn();
      }
    }

    void close() {
      waiting.remove(this);
      hold(0, true);
    }
  }
}

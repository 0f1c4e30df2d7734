package io.weft.node.journal;

import io.weft.core.wait.Spin;

/**
 * Decides whether a batch waits a moment for more senders.
 *
 * <p>Senders that each wait for their sync split into two groups that take turns: one's batch
 * starts just before the other, which has only now been answered, comes back. Waiting for them
 * halves the syncs, and pays if they are back sooner than a sync takes. Where they do not come
 * back, it is tried less and less often. For the node's thread.
 */
public final class GroupCommit {
  private static final long LONGEST_WAIT_NANOS = 1_000_000;
  private static final int MOST_SKIPPED = 64;

  /**
   * A larger batch takes longer to write than to sync, so waiting for more senders saves little.
   */
  private static final int LARGEST_BATCH = 256 << 10;

  /** The number of syncs so far, and the time that they took. */
  private long syncs;

  private long syncNanos;
  private long startedAt;
  private long waitUntil;
  private int expected;
  private int early;
  private int toSkip;
  private int backOff;
  private boolean isWaiting;
  private boolean wasQuick;
  private long syncedAt;

  /** Whether a batch that could be written now should wait. If not, it must be written. */
  public boolean isAwaited(int waiters, int bytes, long now) {
    boolean isShort = waiters < expected && bytes < LARGEST_BATCH;
    if (isShort && now - waitUntil < 0) {
      isWaiting = true;
      return true;
    }
    if (isWaiting) {
      boolean wasInVain = isShort && waiters - early < (expected - early + 1) / 2;
      backOff = wasInVain ? Math.min(MOST_SKIPPED, 2 * backOff + 1) : backOff / 2;
      toSkip = wasInVain ? backOff : 0;
    }
    isWaiting = false;
    expected = 0;
    startedAt = now;
    return false;
  }

  /** A journal's usage, with these syncs in it. */
  public JournalUsage usage(long bytes, long limit, boolean hasRoom) {
    return new JournalUsage(bytes, limit, hasRoom, syncs, syncNanos);
  }

  /** Whether syncs are quick and follow each other closely, so that senders will be back soon. */
  public boolean areSyncsFast(long now) {
    return wasQuick && now - syncedAt < Spin.SYNC_LIMIT_NANOS;
  }

  /**
   * Records a sync that answered {@code answered} waiters, while {@code gathered} more queued for
   * the next.
   */
  public void onSynced(int answered, int gathered, long now) {
    wasQuick = answered > 0 && now - startedAt < Spin.SYNC_LIMIT_NANOS;
    syncedAt = now;
    syncs++;
    syncNanos += now - startedAt;
    if (toSkip > 0) {
      toSkip--;
    } else if (answered > 0) {
      early = gathered;
      expected = answered + gathered;
      waitUntil = now + Math.min(now - startedAt, LONGEST_WAIT_NANOS);
    }
  }
}

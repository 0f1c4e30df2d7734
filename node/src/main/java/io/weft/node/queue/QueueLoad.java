package io.weft.node.queue;

import io.weft.core.protocol.FrameKind;
import io.weft.node.policy.Quota;

/**
 * How much one queue holds, measured against its quota and its share of the disk. For the node's
 * thread.
 */
public final class QueueLoad {
  /**
   * A queue may hold this many times what the journal has left, so that it never takes the last of
   * the disk.
   */
  private static final int TIMES_FREE_DISK = 8;

  /**
   * One route's credit is at most this part of what is left of a quota, since other routes may
   * spend theirs too.
   */
  private static final int CREDIT_DIVISOR = 4;

  private Quota quota;
  private long messages;

  /** The length of all its messages, wherever their bytes are. */
  private long length;

  private long journalled;

  /**
   * Whether a send has been kept off the disk for this queue's size, and the queue has not changed
   * since.
   */
  private boolean isAtDiskShare;

  /** The messages that have been accepted for it and wait for a sync, and their length. */
  private long expected;

  private long expectedLength;

  QueueLoad(Quota quota) {
    this.quota = quota;
  }

  void setQuota(Quota newQuota) {
    quota = newQuota;
  }

  public Quota quota() {
    return quota;
  }

  long messages() {
    return messages;
  }

  long length() {
    return length;
  }

  /** Counts a message in, or with a {@code count} of -1 out. */
  void add(int count, int messageLength, boolean isJournalled) {
    isAtDiskShare = false;
    messages += count;
    length += (long) count * messageLength;
    journalled += isJournalled ? (long) count * messageLength : 0;
  }

  /** The same, for a message that waits for its sync. */
  public void expect(int count, int messageLength) {
    expected += count;
    expectedLength += (long) count * messageLength;
  }

  /** Whether a message that has been accepted for it still waits for its sync. */
  public boolean isExpecting() {
    return expected > 0;
  }

  /** Whether the quota keeps further messages out, by making them wait or fail. */
  public boolean isAtQuota() {
    return quota.whenFull() != Quota.WhenFull.DROP_OLDEST
        && quota.isReachedBy(messages + expected, length + expectedLength);
  }

  boolean makesSendersWait() {
    return quota.whenFull() == Quota.WhenFull.WAIT && isAtQuota();
  }

  /** Whether the quota refuses so many more messages. */
  public boolean refuses(long more, long moreLength) {
    return quota.is(Quota.WhenFull.FAIL)
        && quota.isPassedBy(messages + expected + more, length + expectedLength + moreLength);
  }

  /** The newest message stays, whatever its size. */
  boolean mustDropOldest() {
    return quota.whenFull() == Quota.WhenFull.DROP_OLDEST
        && messages > 1
        && quota.isPassedBy(messages, length);
  }

  /** The most producer credit that one route may have, in bytes. */
  public long creditLimit() {
    if (!quota.is(Quota.WhenFull.WAIT)) {
      return Long.MAX_VALUE;
    }
    long byCount =
        Math.min(Integer.MAX_VALUE, quota.messages() - messages - expected) * FrameKind.LEAST_COST;
    return Math.max(1, Math.min(byCount, quota.bytes() - length - expectedLength) / CREDIT_DIVISOR);
  }

  /** The length of the messages that are in the journal. */
  public long journalled() {
    return journalled;
  }

  public void onRefusedDisk() {
    isAtDiskShare = true;
  }

  boolean isAtDiskShare() {
    return isAtDiskShare;
  }

  /** What the journal must have left for the queue to take another persistent message. */
  public long diskLeftToOthers() {
    return journalled / TIMES_FREE_DISK;
  }
}

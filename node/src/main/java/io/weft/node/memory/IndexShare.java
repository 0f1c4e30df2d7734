package io.weft.node.memory;

/**
 * One backlog's part of {@link MemoryUse#INDEX}. It may grow to ten times what is still free, so
 * one backlog can have most of the heap, and yet each leaves room for the next. For the node's
 * thread.
 */
public final class IndexShare {
  private static final int TIMES_FREE = 10;

  /**
   * A backlog with a smaller index than this is being consumed, so other backlogs should not stop
   * it from growing.
   */
  private static final int NEARLY_EMPTY = 16 * 1024;

  private final MemoryAccount account;
  private long bytes;
  private boolean closed;

  public IndexShare(MemoryAccount account) {
    this.account = account;
  }

  public long bytes() {
    return bytes;
  }

  /** Adds to the share, or with a negative number takes from it. */
  public void charge(long more) {
    if (!closed) {
      bytes += more;
      account.charge(MemoryUse.INDEX, more);
    }
  }

  /**
   * Whether the share may grow, given that so many bytes elsewhere are on their way to being freed.
   */
  public boolean hasRoom(long beingFreed) {
    long free = account.freeOfBacklog();
    // Those bytes may not come free: a chunk is freed only with the last of its messages.
    long expected = free + beingFreed;
    return free > 0
        && (bytes < NEARLY_EMPTY
            || (bytes < TIMES_FREE * expected && expected > account.heap() / 64));
  }

  /** Gives everything back, and ignores later charges. */
  public void close() {
    charge(-bytes);
    closed = true;
  }
}

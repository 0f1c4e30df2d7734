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

  /** About what a queue that is being consumed keeps. */
  private static final int TWO_CHUNKS = 3 * 1024;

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

  /**
   * Whether several shares that every message of one topic enters may grow. They count as one
   * backlog, since each alone would seem small until the heap was gone, and they all need a new
   * chunk at the same message.
   */
  public static boolean haveRoom(MemoryAccount account, int count, long totalBytes) {
    long free = account.freeOfBacklog();
    long step = (long) count * TWO_CHUNKS;
    return count <= 1
        || totalBytes < NEARLY_EMPTY + step
        || (totalBytes < TIMES_FREE * free && free > account.heap() / 64 + step);
  }

  /** Gives everything back, and ignores later charges. */
  public void close() {
    charge(-bytes);
    closed = true;
  }
}

package io.weft.node;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.node.journal.PartitionFolders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Divides the process's heap, and a node's limits, evenly among the partitions that the node runs
 * here. They all use the same object. Any thread may call.
 */
public final class ProcessShare {
  /** Below this, a partition's fixed buffers and threads outgrow what its account leaves them. */
  private static final long SMALLEST_HEAP = 16 << 20;

  private static final List<Setting<Long>> DIVIDED =
      List.of(
          NodeSettings.DISK_LIMIT,
          NodeSettings.MEMORY_LIMIT,
          NodeSettings.TRANSACTION_LIMIT,
          NodeSettings.SPILL_LIMIT,
          NodeSettings.DIRECT_LIMIT,
          NodeSettings.RING_MEMORY);

  private static final ReentrantLock LOCK = new ReentrantLock();

  /** The heap that all nodes of this process count against their limits. Guarded by the lock. */
  private static long keptByAll;

  /** The part of that which this node's partitions keep. Guarded by the lock. */
  private long keptHere;

  private volatile int partitions;

  public ProcessShare(int partitions) {
    this.partitions = partitions;
  }

  /** Throws if the heap is too small for so many partitions. The message is for users. */
  public static void checkHeap(int partitions) throws IOException {
    long heap = Runtime.getRuntime().maxMemory();
    if (partitions > 1 && heap / partitions < SMALLEST_HEAP) {
      throw new IOException(
          "A heap of %s is too small for %d partitions, which need %s each. Raise it with -Xmx, or give a new node a lower setting partitions."
              .formatted(Printable.size(heap), partitions, Printable.size(SMALLEST_HEAP)));
    }
  }

  /** Running partitions follow with their heap in a second, and keep their other limits. */
  public void setPartitions(int count) {
    partitions = count;
  }

  public int partitions() {
    return partitions;
  }

  /** One partition's part of the heap. */
  public long heap() {
    return Runtime.getRuntime().maxMemory() / partitions;
  }

  /** A node's settings as one partition takes them: its own folder, and its part of each limit. */
  public Settings settingsOf(int partition, Settings ofNode) {
    Settings own = ofNode;
    String data = ofNode.get(NodeSettings.DATA);
    if (partition > 0 && !data.isEmpty()) {
      own = own.with(NodeSettings.DATA, PartitionFolders.of(Path.of(data), partition).toString());
    }
    for (Setting<Long> limit : DIVIDED) {
      long whole = ofNode.get(limit);
      long part = ofLimit(whole);
      if (part != whole) {
        own = own.with(limit, Long.toString(part));
      }
    }
    return own;
  }

  /**
   * One partition's part of a limit. A limit of 0 has a meaning of its own, so no other becomes it.
   */
  public long ofLimit(long whole) {
    return whole > 0 ? Math.max(1, whole / partitions) : whole;
  }

  /**
   * Notes a change in what one partition keeps in the heap, and returns its part of what the
   * process's other nodes keep. Its siblings are left out, since they have shares of their own.
   */
  long addKept(long change) {
    LOCK.lock();
    try {
      keptHere += change;
      return (addToAll(change) - keptHere) / partitions;
    } finally {
      LOCK.unlock();
    }
  }

  private static long addToAll(long change) {
    keptByAll += change;
    return keptByAll;
  }
}

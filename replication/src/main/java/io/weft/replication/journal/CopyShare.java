package io.weft.replication.journal;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.node.ProcessShare;

/**
 * One copy's share of what is limited for the whole process: heap, disk and log. It follows the
 * number of partitions of which the machine holds a copy. Any thread may call.
 */
public final class CopyShare {
  private final ProcessShare process = new ProcessShare(1);

  /** The same share, as the partitions' brokers take it. */
  public ProcessShare ofProcess() {
    return process;
  }

  public void setCopies(int count) {
    process.setPartitions(Math.max(1, count));
  }

  public long of(long whole) {
    return whole / process.partitions();
  }

  public long heap() {
    return process.heap();
  }

  /** The share of {@code diskLimit}, which is 0 if there is no limit. */
  long diskLimit(Settings settings) {
    long whole = settings.get(NodeSettings.DISK_LIMIT);
    return Math.max(Math.min(whole, 1 << 20), process.ofLimit(whole));
  }

  /** The share of {@code replicaLogSize}. */
  public long logSize(Settings settings) {
    return Math.max(1 << 20, of(settings.get(ReplicaSettings.LOG_SIZE)));
  }
}

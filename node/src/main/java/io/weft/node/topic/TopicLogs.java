package io.weft.node.topic;

import io.weft.core.message.Address;
import io.weft.core.ring.RecordBatcher;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.store.SpillFile;
import io.weft.node.turn.Scheduler;

/**
 * What all of a node's topic logs share: the budgets for rings and overflow. For the node's thread.
 */
public final class TopicLogs {
  private static final int SMALL_RING = 64 * 1024;

  /** Publishers wait while this much is on its way to the disk. */
  private static final long SPILL_BACKLOG = 16 << 20;

  /** Each shared ring is a mapping, of which Linux gives a process 65,530 in all. */
  private static final int MOST_SHARED_RINGS = 8192;

  final Scheduler scheduler;
  final MemoryAccount account;
  final SpillFile file;
  final long spillLimit;
  final long idleMillis;
  final RecordBatcher batcher = new RecordBatcher();

  private final int ringSize;
  private final boolean isRingSizeGiven;
  private final long overflowLimit;
  private long ringBytesLeft;

  /** Rings are outside the heap, where the JVM allows as much as the heap unless told otherwise. */
  private long directBytesLeft;

  private int sharedRings;
  private long lastRingId;
  private long lastReaderId;

  /** {@code overflowMemory} is how much of all overflows stays in the heap. */
  public TopicLogs(
      Scheduler scheduler, MemoryAccount account, Settings settings, long overflowMemory) {
    this.scheduler = scheduler;
    this.account = account;
    file = new SpillFile(scheduler.host(), settings.get(NodeSettings.DATA));
    spillLimit = settings.get(NodeSettings.SPILL_LIMIT);
    idleMillis = settings.get(NodeSettings.RING_IDLE_TIMEOUT);
    ringSize = Integer.highestOneBit(settings.get(NodeSettings.RING_SIZE).intValue());
    isRingSizeGiven = settings.isGiven(NodeSettings.RING_SIZE);
    ringBytesLeft = settings.get(NodeSettings.RING_MEMORY);
    directBytesLeft = account.heap() / 2;
    overflowLimit = overflowMemory;
  }

  /** Makes a log, whose ring takes no memory until it is needed. */
  public TopicLog open(Address topic) {
    int capacity =
        isRingSizeGiven
            ? ringSize
            : Math.min(
                ringSize,
                Integer.highestOneBit(Math.max(SMALL_RING, scheduler.host().largestRing())));
    if (ringBytesLeft < capacity || directBytesLeft - capacity < account.heap() / 4) {
      capacity = Math.min(ringSize, directBytesLeft >= SMALL_RING ? SMALL_RING : LazyRing.IN_HEAP);
    }
    ringBytesLeft -= capacity;
    directBytesLeft -= capacity;
    return new TopicLog(this, topic, new LazyRing(this, ++lastRingId, capacity));
  }

  /** Whether this is the size that the settings ask for, and not one that a shortage led to. */
  boolean isRingSize(int capacity) {
    return capacity == ringSize;
  }

  long newReaderId() {
    return ++lastReaderId;
  }

  void free(LazyRing ring) {
    batcher.flush();
    ringBytesLeft += ring.capacity();
    directBytesLeft += ring.capacity();
    ring.close();
  }

  boolean tryAddSharedRing() {
    if (sharedRings == MOST_SHARED_RINGS) {
      return false;
    }
    sharedRings++;
    return true;
  }

  void removeSharedRing() {
    sharedRings--;
  }

  boolean mayKeepInHeap(int bytes) {
    return account.used(MemoryUse.OVERFLOW) + bytes <= overflowLimit
        && account.free() > account.heap() / 16;
  }

  boolean isDiskKeepingUp() {
    return account.used(MemoryUse.SPILLING) < Math.min(SPILL_BACKLOG, account.mostWaitingForDisk());
  }

  /** Whether one turn has evicted more than the heap can hold until the disk has it. */
  boolean isDiskOverrun() {
    return account.used(MemoryUse.SPILLING) > account.heap() / 8;
  }

  /** Frees the spill file, once the host has no jobs left. */
  public void close() {
    file.close();
  }
}

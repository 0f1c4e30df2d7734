package io.weft.node.memory;

import io.weft.core.codec.HeapRegions;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for all of a node's heap that grows with its input. For the node's thread.
 *
 * <p>What clients can make the node keep must fit in a <em>limit</em>, about half of the heap. Past
 * it producers wait, backlogs go to disk, and new destinations are refused.
 *
 * <p>A further quarter of the heap is the <em>reserve</em>, which holds two copies of the largest
 * message. It is only for transfers, which end by themselves: reading a message back, sending it,
 * moving it to DLQ, receiving one that is too large for the limit. They {@linkplain #admits take
 * turns} at it, so a full node can always drain. The rest of the heap is the garbage collector's.
 */
@SuppressWarnings("EnumOrdinal") // Arrays, since some uses are charged for each message.
public final class MemoryAccount {
  /**
   * The heap that a node takes before it has any input. On a replica, Ratis takes as much again.
   */
  private static final long BASE = 4 << 20;

  private final long[] byUse = new long[MemoryUse.values().length];
  private final long[] byKind = new long[MemoryUse.Kind.values().length];

  /** The transfers that wait, in the order of asking, with the bytes that each needs. */
  private final Map<Runnable, Long> waiting = new LinkedHashMap<>();

  private final Storage storage;
  private final long smallTransfer;
  private LongSupplier journalBytes = () -> 0;
  private long heap;
  private long limit;
  private long otherNodes;

  /**
   * {@link MemoryUse#MESSAGES}, which changes twice for every message, is kept out of the arrays.
   */
  private long messages;

  private long smallTransfers;

  private HeapRegions regions = HeapRegions.NONE;

  /** What the messages' arrays take of the collector's regions beyond their lengths. */
  private long padding;

  /** The waiter that has just been woken, and so goes before the others. */
  private @Nullable Runnable woken;

  /**
   * Where a node keeps persistent messages. Each copy that it must make leaves less for the limit.
   */
  public enum Storage {
    NONE(10),
    JOURNAL(9),
    REPLICAS(8);

    private final int sixteenths;

    Storage(int sixteenths) {
      this.sixteenths = sixteenths;
    }
  }

  public MemoryAccount(long heap, Storage storage) {
    this.storage = storage;
    smallTransfer = heap / 64;
    setHeap(heap);
  }

  /** A leader goes by the smallest heap in its group, since any replica may have to lead. */
  public void setHeap(long bytes) {
    heap = bytes;
    long base = Math.min(BASE, heap / 8) * (storage == Storage.REPLICAS ? 2 : 1);
    limit = heap / 16 * storage.sixteenths - base;
  }

  /** Counts the journal's copy of what it has not synced as a transfer. */
  public void watchJournal(LongSupplier unsyncedBytes) {
    journalBytes = unsyncedBytes;
  }

  public void setRegions(HeapRegions ofCollector) {
    regions = ofCollector;
  }

  /** The heap that an array of this length takes. */
  public long footprint(long length) {
    return regions.footprint(length);
  }

  /** Adds to the padding of large messages, or with a negative number takes from it. */
  public void chargePadding(long bytes) {
    padding += bytes;
  }

  public long padding() {
    return padding;
  }

  /** Says what other nodes in this process keep, which counts against this one's limit too. */
  public void setOtherNodes(long bytes) {
    otherNodes = bytes;
  }

  public long heap() {
    return heap;
  }

  public long limit() {
    return limit;
  }

  /** Adds to a use, or with a negative number takes from it. */
  public void charge(MemoryUse use, long bytes) {
    if (use == MemoryUse.MESSAGES) {
      messages += bytes;
      return;
    }
    byUse[use.ordinal()] += bytes;
    byKind[use.kind.ordinal()] += bytes;
    if ((use == MemoryUse.RESERVED || use == MemoryUse.LEAVING)
        && Math.abs(bytes) <= smallTransfer) {
      smallTransfers += bytes;
    }
  }

  /** For a use whose owner knows its total. */
  public void set(MemoryUse use, long bytes) {
    charge(use, bytes - used(use));
  }

  public long used(MemoryUse use) {
    return use == MemoryUse.MESSAGES ? messages : byUse[use.ordinal()];
  }

  private long used(MemoryUse.Kind kind) {
    return byKind[kind.ordinal()] + (kind == MemoryUse.Kind.BACKLOG ? messages : 0);
  }

  /** The bytes of this node that count against the limit. */
  public long kept() {
    return used(MemoryUse.Kind.BACKLOG) + used(MemoryUse.Kind.FIXED) + padding;
  }

  /** Everything that is allocated or reserved, without padding. */
  public long total() {
    return Arrays.stream(byKind).sum() + messages + journalBytes.getAsLong();
  }

  /** What is left of the limit. It is negative while what was already allowed passes it. */
  public long free() {
    return limit - kept() - otherNodes;
  }

  /** What is {@link #free} and has not been lent to transfers that outgrow the reserve. */
  public long unlent() {
    return free() - Math.max(0, transfers() - reserve());
  }

  /** What is left of the reserve, and of the limit that transfers may borrow from. */
  public long roomForTransfers() {
    return reserveAndFree() - transfers();
  }

  private long reserve() {
    return heap / 4;
  }

  /**
   * The reserve, plus what transfers may borrow from the limit. They must leave an eighth of the
   * heap free, because small messages and transactions are admitted by {@link #free}, which does
   * not subtract what was borrowed.
   */
  private long reserveAndFree() {
    return reserve() + Math.max(0, free() - heap / 8);
  }

  private long transfers() {
    return used(MemoryUse.Kind.TRANSFER) + journalBytes.getAsLong();
  }

  /** What would be left of the limit if every message were on disk. */
  public long freeOfBacklog() {
    return free() + used(MemoryUse.Kind.BACKLOG) + padding;
  }

  /** False while so much waits for the disk that those who would add to it should wait too. */
  public boolean isDiskKeepingUp() {
    return journalBytes.getAsLong() + used(MemoryUse.SPILLING) <= mostWaitingForDisk();
  }

  /**
   * The most bytes that may wait for the disk before their producers are slowed. It is halved while
   * a transfer waits for memory, since steady writing would otherwise starve a very large one.
   */
  public long mostWaitingForDisk() {
    return isContended() ? heap / 32 : heap / 16;
  }

  /**
   * The bytes that the message cache may take: what nothing else needs, and always enough for a
   * read. It makes way for transfers even while they fit the reserve, since large arrays need a
   * heap that is not nearly full.
   */
  public long roomForCache() {
    return Math.max(smallTransfer, free() - transfers() - used(MemoryUse.SPARES));
  }

  /**
   * Whether a transfer may take this many bytes now. If so the caller charges them, as {@link
   * MemoryUse#RESERVED} or {@link MemoryUse#LEAVING}, in one sum that it later takes back in one.
   *
   * @param retry if the answer is no, runs when it is this caller's turn; the caller must then pass
   *     the same object again
   */
  public boolean admits(long bytes, Runnable retry) {
    boolean hasTurn = waiting.isEmpty() || retry.equals(woken);
    if (hasTurn && fits(bytes)) {
      woken = null;
      return true;
    }
    if (mayOvertake(bytes)) {
      return true;
    }
    waiting.merge(retry, bytes, Math::max);
    return false;
  }

  private boolean fits(long bytes) {
    long room = Math.min(reserveAndFree(), heap / 8 * 3);
    // A message that has just been read is in the cache until the end of the turn.
    long overCache = Math.max(0, used(MemoryUse.CACHE) - roomForCache());
    long taken = transfers() + overCache;
    // However large a transfer is, it gets its turn, and small ones cannot keep it from that.
    return taken - Math.min(smallTransfers, heap / 32) + Math.min(bytes, reserve() / 8 * 7) <= room;
  }

  /** Small transfers have some room of their own, so that they do not wait for large ones. */
  private boolean mayOvertake(long bytes) {
    return bytes <= smallTransfer && smallTransfers + bytes <= heap / 32;
  }

  /** Whether a transfer waits for others to end. */
  public boolean isContended() {
    return !waiting.isEmpty();
  }

  /** Wakes one waiter that can go on, if there is one. Call it until there is none. */
  public boolean wakeNext() {
    woken = null;
    if (waiting.isEmpty()) {
      return false;
    }
    boolean first = true;
    for (Map.Entry<Runnable, Long> each : waiting.entrySet()) {
      if ((first && fits(each.getValue())) || mayOvertake(each.getValue())) {
        Runnable retry = each.getKey();
        waiting.remove(retry);
        woken = first ? retry : null;
        retry.run();
        return true;
      }
      first = false;
    }
    return false;
  }
}

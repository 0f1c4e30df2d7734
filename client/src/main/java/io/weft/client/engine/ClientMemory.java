package io.weft.client.engine;

import io.weft.core.codec.HeapRegions;

/**
 * Accounts for the heap that a process's connections use for messages. It has three separate pools,
 * so that a listener which holds received bytes can always send. Any thread may call.
 */
public final class ClientMemory {

  /** About what a JVM needs for itself and its classes, however small its heap. */
  private static final long JVM_BASE = 16 << 20;

  /**
   * In a heap of fewer regions, a few arrays that cannot be moved leave no room for a large one.
   */
  private static final int FEW_REGIONS = 256;

  /** The account that all of this JVM's connections share. */
  public static final ClientMemory PROCESS = withRegions(Runtime.getRuntime().maxMemory());

  /** Messages that are arriving, waiting to be handed over, or in use by the application. */
  final MemoryPool receiving;

  final ReturnedMessages returned;

  /** What plain subscribers read ahead. Nobody waits for it: a window just stays small. */
  final MemoryPool windows;

  /** Sends that are kept until the node has confirmed them. */
  final MemoryPool sending;

  private final long heap;

  private final HeapRegions regions;

  /** An account in which each message takes just its length. */
  public ClientMemory(long heap) {
    this(heap, heap, HeapRegions.NONE);
  }

  private ClientMemory(long heap, long shared, HeapRegions regions) {
    this.heap = heap;
    this.regions = regions;
    receiving = new MemoryPool(shared / 4);
    returned = new ReturnedMessages(receiving, heap / 256);
    windows = new MemoryPool(shared / 8);
    sending = new MemoryPool(shared / 8);
  }

  /** An account for a heap under G1. Under another collector it counts somewhat too much. */
  public static ClientMemory withRegions(long heap) {
    return new ClientMemory(heap, Math.max(heap / 2, heap - JVM_BASE), HeapRegions.ofG1(heap));
  }

  /** The heap that an array of this length takes. */
  long footprint(long length) {
    return regions.footprint(length);
  }

  /**
   * The most that a plain subscriber may read ahead. Its buffer lives long and can reach four times
   * that, and G1 never moves an array of half a region.
   */
  int largestWindow() {
    long region = regions.size();
    boolean isCramped = region > 1 && heap / region < FEW_REGIONS;
    return isCramped ? (int) (region / 8 - HeapRegions.ARRAY_HEADER) : Integer.MAX_VALUE;
  }

  long heap() {
    return heap;
  }

  /** The most that receiving one message may take, when it has the account to itself. */
  long largest() {
    return heap / 8 * 5;
  }

  /** All that is reserved now. */
  public long reserved() {
    return receiving.used() + windows.used() + sending.used();
  }
}

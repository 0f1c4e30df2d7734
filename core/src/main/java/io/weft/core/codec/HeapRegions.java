package io.weft.core.codec;

/**
 * How a garbage collector lays out large arrays. G1 gives an array of half a region or more whole
 * regions of its own, so a message of 1 MiB can take 2 MiB.
 *
 * @param size of a region, a power of two
 */
public record HeapRegions(long size) {
  /** A heap in which each array takes just its length. */
  public static final HeapRegions NONE = new HeapRegions(1);

  public static final int ARRAY_HEADER = 16;

  /** The regions into which G1 cuts a heap by default. */
  public static HeapRegions ofG1(long heap) {
    long wanted = Math.max(1 << 20, Math.min(32 << 20, heap / 2048));
    return new HeapRegions(Long.highestOneBit(2 * wanted - 1));
  }

  /** The heap that an array of this length takes. */
  public long footprint(long length) {
    long bytes = length + ARRAY_HEADER;
    return bytes < size / 2 || size == 1 ? length : (bytes + size - 1) & -size;
  }
}

package io.weft.core.ring;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reference-counted memory outside the heap. Touching an unmapped buffer kills the JVM, so whoever
 * touches it holds a reference. Any thread may call.
 */
public final class Region {
  private final ByteBuffer buffer;
  private final @Nullable Path file;
  private final Runnable free;
  private final AtomicInteger references = new AtomicInteger(1);

  /** Takes charge of a direct buffer; the caller holds the first reference. */
  public Region(ByteBuffer buffer, @Nullable Path file, Runnable free) {
    this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
    this.file = file;
    this.free = free;
  }

  /** Memory private to this process, aligned to a cache line and left to the garbage collector. */
  public static Region allocate(int size) {
    return new Region(
        ByteBuffer.allocateDirect(size + 128).alignedSlice(64).slice(0, size), null, () -> {});
  }

  /** The memory. Users share it, so they use absolute offsets only. */
  public ByteBuffer buffer() {
    return buffer;
  }

  /** The file through which other processes can map this memory, if there is one. */
  public @Nullable Path file() {
    return file;
  }

  /** Adds a reference, for a caller that knows another to be held. */
  public Region retain() {
    if (references.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      throw new IllegalStateException("The region has been freed");
    }
    return this;
  }

  public void release() {
    if (references.decrementAndGet() == 0) {
      free.run();
    }
  }
}

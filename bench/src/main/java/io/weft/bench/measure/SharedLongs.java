package io.weft.bench.measure;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Numbers that processes share through a mapped file, so that reading one costs no message or
 * system call. Each starts at 0, and has one writer and a cache line to itself.
 */
public final class SharedLongs {
  private static final int STRIDE = 128;
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final ByteBuffer cells;

  public SharedLongs(Path file, int count) throws IOException {
    cells = map(file, count * STRIDE);
  }

  /** Maps the start of a file, which is made or lengthened if it must be. */
  public static ByteBuffer map(Path file, int bytes) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
    }
  }

  public long get(int index) {
    return (long) LONGS.getAcquire(cells, index * STRIDE);
  }

  public void set(int index, long value) {
    LONGS.setRelease(cells, index * STRIDE, value);
  }
}

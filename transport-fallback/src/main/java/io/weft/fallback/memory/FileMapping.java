package io.weft.fallback.memory;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A mapped file that can be unmapped at once, with no JVM flag. Any thread may call. */
public final class FileMapping implements AutoCloseable {
  /** From Java 22 {@code Arena} is final API, and soon after it {@code Unsafe} prints a warning. */
  private static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

  private final ByteBuffer buffer;
  private final AutoCloseable unmap;

  private FileMapping(ByteBuffer buffer, AutoCloseable unmap) {
    this.buffer = buffer;
    this.unmap = unmap;
  }

  /**
   * Maps all of a file, and never extends it. An interrupt is kept for the caller, but not obeyed.
   */
  public static FileMapping of(Path file, MapMode mode, LinkOption... links) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        interrupted |= Thread.interrupted();
        try {
          return mapOnce(file, mode, links);
        } catch (ClosedByInterruptException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static FileMapping mapOnce(Path file, MapMode mode, LinkOption... links)
      throws IOException {
    Set<OpenOption> options = new HashSet<>(List.of(links));
    options.add(StandardOpenOption.READ);
    if (mode.equals(MapMode.READ_WRITE)) {
      options.add(StandardOpenOption.WRITE);
    }
    try (FileChannel channel = FileChannel.open(file, options)) {
      long size = channel.size();
      if (size == 0 || size > Integer.MAX_VALUE) {
        throw new IOException("a file of " + size + " bytes cannot be mapped");
      }
      return HAS_ARENAS ? inArena(channel, mode, size) : withCleaner(channel, mode, size);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof IOException cause
          ? cause
          : new IOException("this JVM cannot unmap files: " + Printable.reason(e), e);
    }
  }

  private static FileMapping withCleaner(FileChannel channel, MapMode mode, long size)
      throws IOException, ReflectiveOperationException {
    Class<?> unsafeType = Class.forName("sun.misc.Unsafe");
    Method invokeCleaner = unsafeType.getMethod("invokeCleaner", ByteBuffer.class);
    Field instance = unsafeType.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    ByteBuffer buffer = channel.map(mode, 0, size);
    return new FileMapping(buffer, () -> invokeCleaner.invoke(unsafe, buffer));
  }

  private static FileMapping inArena(FileChannel channel, MapMode mode, long size)
      throws ReflectiveOperationException {
    Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
    Method map =
        FileChannel.class.getMethod("map", MapMode.class, long.class, long.class, arenaType);
    Method asByteBuffer = map.getReturnType().getMethod("asByteBuffer");
    AutoCloseable arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
    try {
      Object segment = map.invoke(channel, mode, 0L, size, arena);
      return new FileMapping((ByteBuffer) asByteBuffer.invoke(segment), arena);
    } catch (ReflectiveOperationException e) {
      Quietly.close(arena);
      throw e;
    }
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  /** Unmaps the buffer, which nobody may touch afterwards. */
  @Override
  public void close() {
    Quietly.close(unmap);
  }
}

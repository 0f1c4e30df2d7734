package io.weft.fallback.shm;

import io.weft.core.ring.Region;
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
import java.util.Set;

/** Maps files so that they can be unmapped at once, with no JVM flag. Any thread may call. */
final class Mapper {
  /** From Java 22 {@code Arena} is final API, and soon after it {@code Unsafe} prints a warning. */
  private static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

  private record Mapping(ByteBuffer buffer, AutoCloseable unmap) {}

  private Mapper() {}

  /**
   * Maps all of a file. It refuses a symbolic link, and never extends the file. An interrupt is
   * kept for the caller, but not obeyed.
   *
   * @param afterUnmap runs when the region has been freed
   */
  static Region map(FileKind kind, Path file, MapMode mode, Runnable afterUnmap)
      throws IOException {
    kind.reserveMapping();
    Mapping mapping;
    try {
      mapping = mapUninterruptibly(file, mode);
    } catch (IOException | RuntimeException e) {
      kind.releaseMapping();
      throw e;
    }
    return new Region(
        mapping.buffer(),
        file,
        () -> {
          Quietly.close(mapping.unmap());
          kind.releaseMapping();
          afterUnmap.run();
        });
  }

  private static Mapping mapUninterruptibly(Path file, MapMode mode) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        interrupted |= Thread.interrupted();
        try {
          return mapOnce(file, mode);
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

  private static Mapping mapOnce(Path file, MapMode mode) throws IOException {
    Set<OpenOption> options =
        new HashSet<>(Set.of(StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS));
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

  private static Mapping withCleaner(FileChannel channel, MapMode mode, long size)
      throws IOException, ReflectiveOperationException {
    Class<?> unsafeType = Class.forName("sun.misc.Unsafe");
    Method invokeCleaner = unsafeType.getMethod("invokeCleaner", ByteBuffer.class);
    Field instance = unsafeType.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    ByteBuffer buffer = channel.map(mode, 0, size);
    return new Mapping(buffer, () -> invokeCleaner.invoke(unsafe, buffer));
  }

  private static Mapping inArena(FileChannel channel, MapMode mode, long size)
      throws ReflectiveOperationException {
    Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
    Method map =
        FileChannel.class.getMethod("map", MapMode.class, long.class, long.class, arenaType);
    Method asByteBuffer = map.getReturnType().getMethod("asByteBuffer");
    AutoCloseable arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null);
    try {
      Object segment = map.invoke(channel, mode, 0L, size, arena);
      return new Mapping((ByteBuffer) asByteBuffer.invoke(segment), arena);
    } catch (ReflectiveOperationException e) {
      Quietly.close(arena);
      throw e;
    }
  }
}

package io.weft.node.store;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.node.turn.Host;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file for bytes that need not outlive the node. It exists only while it holds some.
 * The node's thread reserves and frees the space. Any thread may read and write what is reserved.
 */
public final class SpillFile {
  private static final int BLOCK = 4096;

  /** The JDK copies each read and write through a direct buffer of its size, and keeps that. */
  private static final int STEP = 256 * 1024;

  private final BitSet taken = new BitSet();
  private final ReentrantLock lock = new ReentrantLock();
  private final Host host;
  private final String folder;
  private int lowestFree;
  private volatile long reservedBytes;
  private @Nullable FileChannel channel;

  /** An empty {@code folder} stands for the system's temporary one. */
  public SpillFile(Host host, String folder) {
    this.host = host;
    this.folder = folder.isEmpty() ? System.getProperty("java.io.tmpdir") : folder;
  }

  private static int blocksFor(int size) {
    return (size + BLOCK - 1) / BLOCK;
  }

  public long reservedBytes() {
    return reservedBytes;
  }

  /** Finds the first gap for so many bytes, and returns its position. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the node's thread writes it.
  public long reserve(int size) {
    int blocks = blocksFor(size);
    lowestFree = taken.nextClearBit(lowestFree);
    int start = lowestFree;
    for (int next; (next = taken.nextSetBit(start)) >= 0 && next - start < blocks; ) {
      start = taken.nextClearBit(next);
    }
    taken.set(start, start + blocks);
    reservedBytes += (long) blocks * BLOCK;
    return (long) start * BLOCK;
  }

  /** Frees space that no write is still on its way to. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the node's thread writes it.
  public void free(long position, int size) {
    int start = (int) (position / BLOCK);
    taken.clear(start, start + blocksFor(size));
    lowestFree = Math.min(lowestFree, start);
    reservedBytes -= (long) blocksFor(size) * BLOCK;
    if (reservedBytes == 0) {
      host.dispose(Host.Line.SPILL, () -> close(false));
    }
  }

  /** Throws unless the disk has at least so many bytes free. */
  public void requireFreeSpace(long bytes) throws IOException {
    long free = new File(folder).getUsableSpace();
    if (free < bytes) {
      throw new IOException(
          "the disk of " + Printable.quote(folder) + " has only " + Printable.size(free) + " free");
    }
  }

  /** Writes heap buffers one after another. */
  public boolean write(long position, List<ByteBuffer> parts) throws IOException {
    ByteBuffer bytes = parts.get(0);
    if (parts.size() > 1) {
      bytes = ByteBuffer.allocate(parts.stream().mapToInt(ByteBuffer::remaining).sum());
      parts.forEach(bytes::put);
      bytes.flip();
    }
    FileChannel open = channel();
    for (int done = 0; done < bytes.limit(); ) {
      done += open.write(bytes.slice(done, Math.min(STEP, bytes.limit() - done)), position + done);
    }
    return true;
  }

  public byte[] read(long position, int size) throws IOException {
    byte[] bytes = new byte[size];
    FileChannel open = channel();
    for (int done = 0; done < size; ) {
      int count =
          open.read(ByteBuffer.wrap(bytes, done, Math.min(STEP, size - done)), position + done);
      if (count < 0) {
        throw new EOFException("the spill file is too short");
      }
      done += count;
    }
    return bytes;
  }

  private FileChannel channel() throws IOException {
    lock.lock();
    try {
      if (channel == null) {
        Path file =
            Files.createTempFile(Files.createDirectories(Path.of(folder)), "weft-", ".spill");
        channel =
            FileChannel.open(
                file,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      return channel;
    } finally {
      lock.unlock();
    }
  }

  /** Deletes the file with all that it holds. Call it when the host's jobs are done. */
  public void close() {
    close(true);
  }

  private void close(boolean evenIfUsed) {
    lock.lock();
    try {
      if (evenIfUsed || reservedBytes == 0) {
        Quietly.close(channel);
        channel = null;
      }
    } finally {
      lock.unlock();
    }
  }
}

package io.weft.node.topic;

import io.weft.core.wait.Quietly;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Pages of all topics' overflows, in one nameless file that exists only while it holds some. The
 * node's thread hands out the places; reads, writes and {@link #close} are jobs, which run in
 * order.
 */
final class SpillFile {
  /** The largest page. */
  static final int PLACE = 64 * 1024;

  private final BitSet taken = new BitSet();
  private final String folder;
  private int lowestFree;
  private @Nullable FileChannel channel;

  SpillFile(String folder) {
    this.folder = folder.isEmpty() ? System.getProperty("java.io.tmpdir") : folder;
  }

  int reserve() {
    lowestFree = taken.nextClearBit(lowestFree);
    taken.set(lowestFree);
    return lowestFree;
  }

  /** Frees a place, and tells whether it was the last one in use. */
  boolean free(int place) {
    taken.clear(place);
    lowestFree = Math.min(lowestFree, place);
    return taken.isEmpty();
  }

  boolean write(int place, byte[] page) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(page);
    while (bytes.hasRemaining()) {
      channel().write(bytes, (long) place * PLACE + bytes.position());
    }
    return true;
  }

  byte[] read(int place, int size) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(size);
    while (bytes.hasRemaining()) {
      if (channel().read(bytes, (long) place * PLACE + bytes.position()) < 0) {
        throw new EOFException("the spill file is too short");
      }
    }
    return bytes.array();
  }

  private FileChannel channel() throws IOException {
    if (channel == null) {
      Path file = Files.createTempFile(Files.createDirectories(Path.of(folder)), "weft-", ".spill");
      channel =
          FileChannel.open(
              file,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    return channel;
  }

  void close() {
    Quietly.close(channel);
    channel = null;
  }
}

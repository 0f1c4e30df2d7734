package io.weft.node.journal;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a {@link JournalImage}, to be read once, in order, while the journal goes on. It
 * keeps each segment open until that has been read, so a file that the journal deletes meanwhile
 * stays on the disk for so long, and a crash leaves nothing behind. One thread at a time may call,
 * and any call may block.
 */
public final class JournalCopy implements AutoCloseable {
  /** Some bytes of one file. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Part(String file, byte[] bytes) {}

  /** A file is either open, or has its bytes here. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Source(String name, int length, Disk.@Nullable Handle file, byte[] bytes) {}

  private final ArrayDeque<Source> unread = new ArrayDeque<>();
  private long size;
  private int offset;

  JournalCopy() {}

  void add(String name, Disk.Handle file, int length) {
    unread.add(new Source(name, length, file, new byte[0]));
    size += length;
  }

  void add(String name, byte[] bytes) {
    unread.add(new Source(name, bytes.length, null, bytes));
    size += bytes.length;
  }

  /** The bytes of all the files. */
  public long size() {
    return size;
  }

  /** Reads on. There must be bytes left. */
  public Part read(int mostBytes) throws IOException {
    Source source = unread.element();
    byte[] bytes = new byte[Math.min(mostBytes, source.length() - offset)];
    if (source.file() == null) {
      System.arraycopy(source.bytes(), offset, bytes, 0, bytes.length);
    } else {
      source.file().read(offset, bytes, 0, bytes.length);
    }
    offset += bytes.length;
    if (offset == source.length()) {
      offset = 0;
      Quietly.close(unread.remove().file());
    }
    return new Part(source.name(), bytes);
  }

  @Override
  public void close() {
    unread.forEach(source -> Quietly.close(source.file()));
    unread.clear();
  }
}

package io.weft.replication.folder;

import io.weft.core.codec.Bytes;
import io.weft.core.wait.Quietly;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.CRC32C;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/**
 * Adds the durability that Ratis's log lacks. It syncs the log's directory, which Ratis never does.
 * It also records the last entry that this replica has acknowledged, so that a log truncated by
 * damage is not mistaken for one whose last write was torn by a crash. Any thread may call.
 *
 * <pre>
 * replica/synced:  term (8) | index (8) | checksum (4)
 * </pre>
 */
public final class LogSync implements Closeable {
  private static final int CHECKED = 2 * Long.BYTES;

  private final ReentrantLock lock = new ReentrantLock();
  private final byte[] bytes = new byte[CHECKED + Integer.BYTES];
  private final Path path;
  private final Path logFolder;

  /** Not a {@code FileChannel}, which would close when Ratis interrupts a thread. */
  private @Nullable RandomAccessFile file;

  private TermIndex recorded = TermIndex.INITIAL_VALUE;
  private volatile boolean isDirty;

  /** The log's open file, once its name is durable. */
  private volatile @Nullable File named;

  LogSync(Path path, Path logFolder) {
    this.path = path;
    this.logFolder = logFolder;
  }

  /** Makes the term, the vote and the names of the log's files durable. */
  public void syncNames() throws IOException {
    DurableFiles.sync(logFolder);
  }

  /**
   * Syncs the log's directory if Ratis has started a new file. For the thread that writes the log.
   */
  public void syncNewFile() throws IOException {
    File open = named;
    if (open == null || !open.exists()) {
      named =
          DurableFiles.list(logFolder).stream()
              .filter(each -> each.getFileName().toString().startsWith("log_inprogress_"))
              .map(Path::toFile)
              .findAny()
              .orElse(null);
      syncNames();
    }
  }

  /** The entry that an earlier run recorded, or empty if the record is missing or damaged. */
  Optional<TermIndex> read() throws IOException {
    byte[] found = Files.exists(path) ? Files.readAllBytes(path) : new byte[0];
    return found.length == bytes.length && Bytes.getInt(found, CHECKED) == checksum(found)
        ? Optional.of(TermIndex.valueOf(Bytes.getLong(found, 0), Bytes.getLong(found, Long.BYTES)))
        : Optional.empty();
  }

  /** Starts recording, from the last entry that the replica has at start-up. */
  void open(TermIndex last) throws IOException {
    lock.lock();
    try {
      file = new RandomAccessFile(path.toFile(), "rw");
      write(last);
    } finally {
      lock.unlock();
    }
    sync();
  }

  /** Records an entry that is committed. */
  public void onApplied(TermIndex entry) throws IOException {
    lock.lock();
    try {
      if (entry.compareTo(recorded) > 0) {
        write(entry);
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Records the last entry or snapshot that a leader has sent. If its term differs from the
   * recorded one, it may have replaced entries, and replaced the log's open file with one of the
   * same name, so the directory is synced first.
   */
  public void onReceived(TermIndex last) throws IOException {
    lock.lock();
    try {
      boolean isOfAnotherTerm = last.getTerm() != recorded.getTerm();
      if (isOfAnotherTerm) {
        syncNames();
      }
      if (isOfAnotherTerm || last.getIndex() > recorded.getIndex()) {
        write(last);
      }
    } finally {
      lock.unlock();
    }
  }

  private void write(TermIndex last) throws IOException {
    recorded = last;
    Bytes.putLong(bytes, 0, last.getTerm());
    Bytes.putLong(bytes, Long.BYTES, last.getIndex());
    Bytes.putInt(bytes, CHECKED, checksum(bytes));
    if (file != null) {
      file.seek(0);
      file.write(bytes);
      isDirty = true;
    }
  }

  private static int checksum(byte[] record) {
    CRC32C crc = new CRC32C();
    crc.update(record, 0, CHECKED);
    return (int) crc.getValue();
  }

  /**
   * Syncs the record. It survives a process crash as soon as it is written, but a power failure
   * only after this call.
   */
  public void sync() throws IOException {
    if (isDirty) {
      isDirty = false;
      DurableFiles.sync(path);
    }
  }

  @Override
  public void close() {
    lock.lock();
    try {
      Quietly.close(file);
      file = null;
    } finally {
      lock.unlock();
    }
  }
}

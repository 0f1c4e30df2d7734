package io.weft.replication.journal;

import io.weft.core.settings.Settings;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;

/** The share of a replica's disk that its log needs. Any thread may call. */
public final class LogSpace {
  private static final long LARGEST_FILE = 4 << 20;

  private final FileStore store;
  private final long fileBytes;

  LogSpace(Path folder, Settings settings, CopyShare share) throws IOException {
    store = Files.getFileStore(folder);
    long quota = share.diskLimit(settings);
    long total = share.of(store.getTotalSpace());
    long disk = Math.min(quota > 0 ? quota : Long.MAX_VALUE, total > 0 ? total : Long.MAX_VALUE);
    // Ratis has its open file in memory, and reads an older one as a whole.
    long memory = share.heap() / 128;
    long logSize = share.logSize(settings);
    fileBytes = Math.min(Math.min(LARGEST_FILE, logSize / 4), Math.min(memory, disk / 64));
  }

  /** The size of one log file, which Ratis preallocates in full. */
  public long fileBytes() {
    return fileBytes;
  }

  /** The bytes that new messages must leave free, so that releases still fit into the log. */
  public long keptFree() {
    return 4 * fileBytes;
  }

  /**
   * The bytes that every log entry must leave free, so that the replica can still vote and start.
   */
  public long floor() {
    return 2 * fileBytes;
  }

  long free() throws IOException {
    return store.getUsableSpace();
  }
}

package io.weft.node.journal;

import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Opens files, and retries while the process is out of file descriptors, which its connections may
 * have taken for a moment. Nothing has been written when an open fails, so unlike a write or a sync
 * it may be tried again.
 */
final class FileOpener {
  private static final long PATIENCE_MILLIS = 60_000;

  interface Opener<T> {
    T open() throws IOException;
  }

  private FileOpener() {}

  /** Opens a file. It may block, so call it only from a job or in recovery. */
  static <T> T open(Opener<T> opener) throws IOException {
    Deadline deadline = Deadline.afterMillis(PATIENCE_MILLIS);
    while (true) {
      try {
        return opener.open();
      } catch (java.nio.file.FileSystemException e) {
        if (!String.valueOf(e.getReason()).startsWith("Too many open files")
            || deadline.hasPassed()) {
          throw e;
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
      }
    }
  }
}

package io.weft.node.audit;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.node.journal.FileDisk;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Appends to one trail's file, and rotates it. The file is opened for each batch, so an operator
 * may move it away at any time. For one thread at a time.
 */
final class TrailFiles {
  /** The file that is being written, and the older ones that are kept. */
  static final int FILES = 4;

  private static final Logger LOG = System.getLogger("io.weft.audit");

  private final Path folder;
  private final Trail trail;
  private final long fileSize;

  /** The lines that are missing from the file, and that no line in it has counted yet. */
  private long unreported;

  private boolean isFailing;

  TrailFiles(Path folder, Trail trail, long limit) {
    this.folder = folder;
    this.trail = trail;
    fileSize = limit / FILES;
  }

  /** Makes the folder if need be, open only to its owner. */
  static void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, FileDisk.ownerOnly(folder));
    }
  }

  /** Writes a batch. If that fails, the next one that is written says how many lines are lost. */
  void write(PendingLines.Batch batch) {
    countDropped(batch.dropped());
    if (trail.isOfChanges() && batch.dropped() > 0) {
      LOG.log(
          Level.WARNING,
          "The audit log lacks " + batch.dropped() + " changes, since its disk did not keep up");
    }
    Deque<String> lines = new ArrayDeque<>(batch.lines());
    if (unreported > 0) {
      lines.add(
          AuditEvent.of("dropped").with("lines", unreported).toLine(Initiator.NODE, Outcome.DONE));
    }
    try {
      makeFolder(folder);
      while (!lines.isEmpty()) {
        if (file(0).toFile().length() >= fileSize) {
          rotate(lines);
        }
        fill(lines);
      }
      unreported = 0;
      isFailing = false;
    } catch (IOException e) {
      onFailure(batch, e);
    }
  }

  private void countDropped(long lines) {
    unreported += lines;
    ProcessMetric.AUDIT_LINES_DROPPED.add(lines);
  }

  private void onFailure(PendingLines.Batch batch, IOException cause) {
    countDropped(batch.lines().size());
    if (!isFailing) {
      isFailing = true;
      LOG.log(
          Level.WARNING,
          "Cannot write the audit log " + quoted(file(0)) + ": " + Printable.reason(cause));
    }
    if (trail.isOfChanges()) {
      batch.lines().forEach(line -> LOG.log(Level.WARNING, "Not audited: " + line.strip()));
    }
  }

  /** Takes lines off the front, and writes them, until the file is full. */
  private void fill(Deque<String> lines) throws IOException {
    try (FileOutputStream file = new FileOutputStream(file(0).toFile(), true)) {
      OutputStream out = new BufferedOutputStream(file);
      long size = file(0).toFile().length();
      if (size > 0 && !endsLine(size)) {
        // A crash or a full disk has cut the last line, which must not spoil the next.
        out.write('\n');
      }
      do {
        byte[] line = lines.remove().getBytes(StandardCharsets.UTF_8);
        out.write(line);
        size += line.length;
      } while (size < fileSize && !lines.isEmpty());
      out.flush();
      if (trail.isOfChanges()) {
        file.getFD().sync();
      }
    }
  }

  private boolean endsLine(long size) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(file(0).toFile(), "r")) {
      file.seek(size - 1);
      return file.read() == '\n';
    }
  }

  /** Makes each file one older. If that deletes the oldest, the next line says so. */
  private void rotate(Deque<String> lines) throws IOException {
    Path oldest = file(FILES - 1);
    if (Files.exists(oldest)) {
      AuditEvent discarded =
          AuditEvent.of("discarded")
              .with("bytes", Files.size(oldest))
              .with("until", Files.getLastModifiedTime(oldest));
      Files.delete(oldest);
      lines.addFirst(discarded.toLine(Initiator.NODE, Outcome.DONE));
      if (trail.isOfChanges()) {
        LOG.log(
            Level.WARNING,
            "Deleted the oldest changes of the audit log, " + quoted(oldest) + " (auditLimit)");
      }
    }
    for (int age = FILES - 2; age >= 0; age--) {
      if (Files.exists(file(age))) {
        Files.move(file(age), file(age + 1), StandardCopyOption.ATOMIC_MOVE);
      }
    }
  }

  private Path file(int age) {
    return folder.resolve(trail.fileName(age));
  }

  static String quoted(Path path) {
    return Printable.quote(path.toString());
  }
}

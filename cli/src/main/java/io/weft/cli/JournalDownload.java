package io.weft.cli;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.node.journal.Disk;
import io.weft.node.journal.JournalImage;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the copy of one partition's journal into a folder, a part at a time. For one thread. */
final class JournalDownload implements AutoCloseable {
  private final AdminConnection admin;
  private final int partition;
  private final Disk disk;
  private final long total;
  private final List<String> written = new ArrayList<>();
  private Reply.BackupPart next;
  private Disk.@Nullable Handle file;
  private long position;
  private long done;

  JournalDownload(AdminConnection admin, int partition, Disk disk, Reply.BackupPart first) {
    this.admin = admin;
    this.partition = partition;
    this.disk = disk;
    next = first;
    total = first.total();
  }

  static Reply.BackupPart read(AdminConnection admin, int partition, long offset)
      throws IOException, JMSException {
    Reply.BackupPart part =
        (Reply.BackupPart) admin.call(partition, new Request.ReadBackup(offset));
    if (!JournalImage.isPart(part.file()) || part.bytes().length == 0) {
      throw new IOException(
          "The node sent " + Printable.quote(part.file()) + ", which is no part of a journal.");
    }
    return part;
  }

  Disk disk() {
    return disk;
  }

  long total() {
    return total;
  }

  /** Whether only the last part is left, which {@link #finish} writes. */
  boolean isRead() {
    return done + next.bytes().length >= total;
  }

  /** Writes one part and reads the next. Returns how many bytes it has written. */
  int step() throws IOException, JMSException {
    int length = write();
    next = read(admin, partition, done);
    return length;
  }

  /** Writes the end of the checkpoint, without which no node opens the folder. */
  void finish() throws IOException {
    write();
    endFile();
    disk.syncNames();
  }

  private int write() throws IOException {
    Disk.Handle target = file;
    if (target == null || !written.get(written.size() - 1).equals(next.file())) {
      endFile();
      written.add(next.file());
      target = disk.create(next.file());
      file = target;
      position = 0;
    }
    int length = next.bytes().length;
    target.write(position, next.bytes(), 0, length);
    position += length;
    done += length;
    return length;
  }

  private void endFile() throws IOException {
    try (Disk.Handle ended = file) {
      file = null;
      if (ended != null) {
        ended.sync();
      }
    }
  }

  /** Deletes what has been written, so that nobody relies on it. */
  void discard() {
    written.forEach(name -> Quietly.close(() -> disk.delete(name)));
  }

  @Override
  public void close() {
    Quietly.close(file);
    Quietly.close(disk);
  }
}

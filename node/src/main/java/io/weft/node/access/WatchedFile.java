package io.weft.node.access;

import io.weft.core.access.Credential;
import io.weft.core.settings.Printable;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.AuditLog;
import io.weft.node.audit.Initiator;
import io.weft.node.audit.Outcome;
import io.weft.node.audit.Trail;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** A hand-edited file that a running node reads again when it changes. Any thread may call. */
public final class WatchedFile {
  /** The audit log's memory holds so many changes of ordinary length. */
  private static final int CHANGES_AT_ONCE = 200;

  private final ReentrantLock lock = new ReentrantLock();
  private final Path file;
  private final String subject;
  private final System.Logger log;
  private final AuditLog audit;
  private final Reader reader;
  private List<String> applied;

  /** By thread, since the calls of several partitions may come within an instant. */
  private final Map<Thread, List<String>> lastSeen = new WeakHashMap<>();

  private String lastTrouble = "";

  /**
   * Puts a file's lines in force and returns what that has changed, or throws and changes nothing.
   */
  public interface Reader {
    List<AuditEvent> apply(Path file, List<String> before, List<String> lines) throws IOException;
  }

  /**
   * Reads the file for the first time. The exception's message is for users.
   *
   * @param subject what the file holds, in the plural
   */
  public WatchedFile(String name, String subject, System.Logger log, AuditLog audit, Reader reader)
      throws IOException {
    this.subject = subject;
    this.log = log;
    this.audit = audit;
    this.reader = reader;
    try {
      file = Path.of(name);
    } catch (InvalidPathException e) {
      throw new IOException(
          "The " + subject + " file " + Printable.quote(name) + " is not a path", e);
    }
    applied = TextFile.readLines(file);
    reader.apply(file, applied, applied);
    recordVersion("file loaded");
  }

  /**
   * Applies a change once two of a thread's calls in a row have read the same text, so that a file
   * that an editor is still writing has no effect. An invalid file changes nothing. May block.
   */
  public void refresh() {
    lock.lock();
    try {
      List<String> lines = TextFile.readLines(file);
      if (lines.equals(lastSeen.get(Thread.currentThread())) && !lines.equals(applied)) {
        List<AuditEvent> changes = reader.apply(file, applied, lines);
        applied = lines;
        recordVersion("file changed");
        recordAll(changes);
        log.log(System.Logger.Level.INFO, "The " + subject + " file has changed, and is in force");
      }
      lastSeen.put(Thread.currentThread(), lines);
      lastTrouble = "";
    } catch (IOException e) {
      if (!lastTrouble.equals(Printable.reason(e))) {
        lastTrouble = Printable.reason(e);
        log.log(
            System.Logger.Level.WARNING, "The " + subject + " stay as they were. " + lastTrouble);
        record(AuditEvent.of(subject).with("reason", lastTrouble), Outcome.FAILED);
      }
    } finally {
      lock.unlock();
    }
  }

  /** The digest shows a change that was made while the node was down, too. */
  private void recordVersion(String change) {
    if (audit.isOn()) {
      byte[] text = (String.join("\n", applied) + "\n").getBytes(StandardCharsets.UTF_8);
      String digest = HexFormat.of().formatHex(Credential.sha256(text));
      record(AuditEvent.of(subject).with("change", change).with("sha256", digest), Outcome.DONE);
    }
  }

  private void recordAll(List<AuditEvent> changes) {
    for (int i = 1; i <= changes.size(); i++) {
      record(changes.get(i - 1), Outcome.DONE);
      if (i % CHANGES_AT_ONCE == 0) {
        audit.flush();
      }
    }
  }

  private void record(AuditEvent event, Outcome outcome) {
    audit.record(
        Trail.CHANGES, Initiator.editorOf(file.toAbsolutePath().toString()), event, outcome);
  }
}

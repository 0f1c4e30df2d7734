package io.weft.node.access;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** A hand-edited file that a running node reads again when it changes. Any thread may call. */
public final class WatchedFile {
  private final ReentrantLock lock = new ReentrantLock();
  private final Path file;
  private final String subject;
  private final System.Logger log;
  private final Reader reader;
  private List<String> applied;
  private List<String> lastSeen = List.of();
  private String lastTrouble = "";

  /** Puts a file's lines in force, or throws and changes nothing. */
  public interface Reader {
    void apply(Path file, List<String> lines) throws IOException;
  }

  /**
   * Reads the file for the first time. The exception's message is for users.
   *
   * @param subject what the file holds, in the plural
   */
  public WatchedFile(String name, String subject, System.Logger log, Reader reader)
      throws IOException {
    this.subject = subject;
    this.log = log;
    this.reader = reader;
    try {
      file = Path.of(name);
    } catch (InvalidPathException e) {
      throw new IOException(
          "The " + subject + " file " + Printable.quote(name) + " is not a path", e);
    }
    applied = TextFile.readLines(file);
    reader.apply(file, applied);
  }

  /**
   * Applies a change once two calls in a row have read the same text, so that a file that an editor
   * is still writing has no effect. An invalid file changes nothing. May block.
   */
  public void refresh() {
    lock.lock();
    try {
      List<String> lines = TextFile.readLines(file);
      if (lines.equals(lastSeen) && !lines.equals(applied)) {
        reader.apply(file, lines);
        applied = lines;
        log.log(System.Logger.Level.INFO, "The " + subject + " file has changed, and is in force");
      }
      lastSeen = lines;
      lastTrouble = "";
    } catch (IOException e) {
      if (!lastTrouble.equals(Printable.reason(e))) {
        lastTrouble = Printable.reason(e);
        log.log(
            System.Logger.Level.WARNING, "The " + subject + " stay as they were. " + lastTrouble);
      }
    } finally {
      lock.unlock();
    }
  }
}

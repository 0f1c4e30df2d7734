package io.weft.node.audit;

import io.weft.core.settings.AuditSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A node's audit log. Any thread may call, and only {@link #flush} waits for the disk. The log has
 * a thread and open files only while it has lines to write, so it needs no closing.
 */
public final class AuditLog {
  /** Records nothing. */
  public static final AuditLog NONE = new AuditLog();

  /** How long logins and refusals gather between writes, so that a flood makes few. */
  private static final long PAUSE_MILLIS = 100;

  /** A disk that hangs delays a node's stop, or a replica's failover, by no more than this. */
  private static final long FLUSH_MILLIS = 2000;

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition urgent = lock.newCondition();
  private final Map<Trail, PendingLines> pending = new EnumMap<>(Trail.class);
  private final Map<Trail, TrailFiles> files = new EnumMap<>(Trail.class);
  private @Nullable Thread writer;
  private boolean isStarted;
  private boolean isUrgent;
  private int flushers;

  private AuditLog() {}

  /**
   * Makes the log that the settings ask for, which writes nothing until {@link #start}. The
   * exception's message is for users.
   */
  public static AuditLog of(Settings settings) throws IOException {
    Path folder = folderOf(settings);
    if (folder == null) {
      return NONE;
    }
    // Only a folder that was asked for is tried at once: a node must start on a full disk.
    if (!settings.get(AuditSettings.FOLDER).isEmpty()) {
      makeWritable(folder);
    }
    AuditLog log = new AuditLog();
    long share = settings.get(AuditSettings.LIMIT) / Trail.values().length;
    for (Trail trail : Trail.values()) {
      log.pending.put(trail, new PendingLines(!trail.isOfChanges(), millis()));
      log.files.put(trail, new TrailFiles(folder, trail, share));
    }
    return log;
  }

  /** Throws what {@link #of} would, as far as that can be told without making a folder. */
  public static void check(Settings settings) throws IOException {
    Path folder = folderOf(settings);
    if (folder != null && Files.exists(folder) && !settings.get(AuditSettings.FOLDER).isEmpty()) {
      makeWritable(folder);
    }
  }

  private static @Nullable Path folderOf(Settings settings) throws IOException {
    String named = settings.get(AuditSettings.FOLDER);
    String data = settings.get(NodeSettings.DATA);
    if (!settings.get(AuditSettings.ENABLED)) {
      if (!named.isEmpty()) {
        throw new IOException("auditFolder names a folder, and audit is false; remove one of them");
      }
      return null;
    }
    if (named.isEmpty() && data.isEmpty()) {
      if (settings.isGiven(AuditSettings.ENABLED)) {
        throw new IOException("Without a data folder, audit needs an auditFolder");
      }
      return null;
    }
    try {
      return named.isEmpty() ? Path.of(data, "audit") : Path.of(named);
    } catch (InvalidPathException e) {
      throw new IOException("The folder " + Printable.quote(e.getInput()) + " is not a path", e);
    }
  }

  private static void makeWritable(Path folder) throws IOException {
    String problem = "The auditFolder " + TrailFiles.quoted(folder) + " cannot be ";
    try {
      TrailFiles.makeFolder(folder);
    } catch (IOException e) {
      throw new IOException(problem + "made. Name a folder that this user may write", e);
    }
    if (!Files.isWritable(folder)) {
      throw new IOException(problem + "written by this user");
    }
  }

  private static long millis() {
    return Math.floorDiv(System.nanoTime(), 1_000_000);
  }

  public boolean isOn() {
    return !files.isEmpty();
  }

  /** Lets the log write, once the node has locked its data folder. A repeat does nothing. */
  public void start() {
    lock.lock();
    try {
      isStarted = true;
      startWriterIfNeeded();
    } finally {
      lock.unlock();
    }
  }

  public void record(Trail trail, Initiator initiator, AuditEvent event, Outcome outcome) {
    if (!isOn()) {
      return;
    }
    lock.lock();
    try {
      PendingLines lines = Objects.requireNonNull(pending.get(trail));
      lines.add(() -> event.toLine(initiator, outcome), millis());
      if (trail.isOfChanges() || lines.isHalfFull()) {
        isUrgent = true;
        urgent.signal();
      }
      startWriterIfNeeded();
    } finally {
      lock.unlock();
    }
  }

  public void recordLogin(Initiator initiator, String method) {
    record(Trail.CLIENTS, initiator, AuditEvent.of("login").with("method", method), Outcome.DONE);
  }

  public void recordRefusal(Initiator initiator, AuditEvent event, String reason) {
    record(Trail.REFUSALS, initiator, event.with("reason", reason), Outcome.REFUSED);
  }

  private void startWriterIfNeeded() {
    if (isStarted && writer == null && !pending.values().stream().allMatch(PendingLines::isEmpty)) {
      Thread thread = new Thread(this::write, "weft-audit");
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler((ended, cause) -> onWriterLost(cause));
      writer = thread;
      try {
        thread.start();
      } catch (OutOfMemoryError e) {
        onWriterLost(e);
      }
    }
  }

  /** Lets the next line start another writer. */
  private void onWriterLost(Throwable cause) {
    lock.lock();
    try {
      writer = null;
    } finally {
      lock.unlock();
    }
    System.getLogger("io.weft.audit").log(Level.WARNING, "The audit log may lack lines", cause);
  }

  private void write() {
    for (Map<Trail, PendingLines.Batch> batches = take(0);
        !batches.isEmpty();
        batches = take(PAUSE_MILLIS)) {
      batches.forEach((trail, batch) -> Objects.requireNonNull(files.get(trail)).write(batch));
    }
  }

  /** Takes all that waits, after a pause. If that is nothing, the writer must end. */
  private Map<Trail, PendingLines.Batch> take(long pauseMillis) {
    Map<Trail, PendingLines.Batch> batches = new EnumMap<>(Trail.class);
    lock.lock();
    try {
      pause(pauseMillis);
      pending.forEach(
          (trail, lines) -> {
            if (!lines.isEmpty()) {
              batches.put(trail, lines.take());
            }
          });
      isUrgent = false;
      writer = batches.isEmpty() ? null : writer;
      return batches;
    } finally {
      lock.unlock();
    }
  }

  private void pause(long millis) {
    try {
      long nanos = TimeUnit.MILLISECONDS.toNanos(millis);
      while (nanos > 0 && !isUrgent && flushers == 0) {
        nanos = urgent.awaitNanos(nanos);
      }
    } catch (InterruptedException e) {
      // Nothing here uses interrupts, and the lines must still be written.
    }
  }

  /** Waits until all that has been recorded is written, for up to two seconds. */
  public void flush() {
    Thread writing = addFlushers(1);
    try {
      if (writing != null) {
        Quietly.join(writing, FLUSH_MILLIS);
      }
    } finally {
      addFlushers(-1);
    }
  }

  /** Returns the writer, which does not pause while anyone waits for it. */
  private @Nullable Thread addFlushers(int count) {
    lock.lock();
    try {
      flushers += count;
      urgent.signal();
      return writer;
    } finally {
      lock.unlock();
    }
  }
}

package io.weft.replication.journal;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.SystemHost;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.Journal;
import io.weft.node.journal.JournalImage;
import io.weft.node.journal.JournalUsage;
import io.weft.node.journal.LogPosition;
import io.weft.node.journal.ReplayListener;
import io.weft.node.store.EntryOutliner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A replica's own journal, which gets a change only once a majority has it. The change is durable
 * in the Raft log by then, so this journal is synced lazily.
 *
 * <p>Any thread may call. The underlying journal is single-threaded, and is used only under the
 * lock.
 */
public final class LocalJournal implements AppliedJournal, AutoCloseable {
  private static final long SYNC_MILLIS = 50;
  private static final long SYNC_BYTES = 4 << 20;

  /** Puts another journal's files in the folder. */
  public interface Filler {
    void fill() throws IOException;
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition jobDone = lock.newCondition();
  private final List<CompletableFuture<?>> awaited = new ArrayList<>();
  private final SystemHost worker;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(work -> Threads.daemon("weft-replica-sync", work));
  private final Path folder;
  private final Settings settings;
  private final Consumer<IOException> onFatal;

  private final CopyShare share;
  private final LogSpace logSpace;
  private FileDisk disk;
  private @Nullable Journal journal;
  private long unflushedBytes;
  private volatile long heapBytes;
  private volatile long measuredFree = Long.MAX_VALUE;
  private volatile JournalUsage usage = JournalUsage.NONE;
  private volatile LogPosition position = LogPosition.NONE;
  private boolean isOver;

  /** Locks the folder, and changes nothing in it. */
  public LocalJournal(
      Path folder, Settings settings, CopyShare share, Consumer<IOException> onFatal)
      throws IOException {
    this.folder = folder;
    this.settings = settings;
    this.share = share;
    worker = new SystemHost(() -> 0, share.ofProcess());
    this.onFatal = onFatal;
    disk = FileDisk.open(folder);
    try {
      logSpace = new LogSpace(folder, settings, share);
    } catch (IOException e) {
      Quietly.close(disk);
      throw e;
    }
    worker.start(this::answer);
    every(SYNC_MILLIS, Journal::flush);
    every(1000, this::tick);
  }

  private void tick(Journal open) {
    disk.shareAmong(share.ofProcess().partitions());
    open.setQuota(share.diskLimit(settings));
    open.tick();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Failures go to onFatal.
  private void every(long millis, Consumer<Journal> action) {
    Runnable task = () -> answer(() -> Optional.ofNullable(journal).ifPresent(action));
    timer.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
  }

  private void answer(Runnable task) {
    lock.lock();
    try {
      task.run();
      if (journal != null && !awaited.isEmpty()) {
        journal.flush();
      }
      publishFigures();
    } catch (RuntimeException | Error e) {
      fail(new IOException(Printable.reason(e), e));
    } finally {
      jobDone.signalAll();
      lock.unlock();
    }
  }

  /**
   * Copies the heap and disk usage to volatile fields. Readers avoid the lock, which is held for a
   * long time while a snapshot is opened.
   */
  private void publishFigures() {
    heapBytes = journal == null ? 0 : journal.heapBytes();
    usage = journal == null ? JournalUsage.NONE : journal.usage();
    measuredFree = journal == null ? Long.MAX_VALUE : journal.measuredFreeSpace();
  }

  private void fail(IOException cause) {
    isOver = true;
    onFatal.accept(cause);
    dismiss(cause);
  }

  private void dismiss(IOException cause) {
    awaited.forEach(each -> each.completeExceptionally(cause));
    awaited.clear();
  }

  private <T> T locked(Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Whether the folder has a journal. */
  public boolean exists() throws IOException {
    return JournalImage.isIn(locked(() -> disk));
  }

  /** Recovers the folder's journal, or creates one. Does nothing if it is already open. */
  public void open() throws IOException {
    lock.lock();
    try {
      if (journal == null && !isOver) {
        disk.shareAmong(share.ofProcess().partitions());
        Settings own =
            settings.with(NodeSettings.DISK_LIMIT, Long.toString(share.diskLimit(settings)));
        Journal opened = Journal.open(disk, own, ReplayListener.NONE);
        opened.keepIndexes(new EntryOutliner());
        opened.start(worker, this::fail);
        journal = opened;
        position = opened.position();
        opened.keepFree(logSpace.keptFree());
        publishFigures();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Deletes the journal, and opens the one that takes its place. */
  public void replace(Filler filler) throws IOException {
    lock.lock();
    try {
      if (shut() && !isOver) {
        disk = FileDisk.open(folder);
      }
      if (isOver) {
        throw closed();
      }
      for (String name : disk.list()) {
        if (JournalImage.isPart(name) || JournalImage.isIndex(name)) {
          disk.delete(name);
        }
      }
      filler.fill();
      disk.syncNames();
      open();
    } finally {
      lock.unlock();
    }
  }

  /** Closes the journal with its disk, and tells whether there was one. */
  private boolean shut() {
    Journal closing = journal;
    journal = null;
    if (closing != null) {
      closing.flush();
      while (!worker.isIdle()) {
        jobDone.awaitUninterruptibly();
      }
      closing.close();
      dismiss(closed());
    }
    return closing != null;
  }

  private static IOException closed() {
    return new IOException("The replica's journal is closed");
  }

  /** The identity of the journal, which must be open. */
  @Override
  public long identity() {
    return locked(() -> Objects.requireNonNull(journal).identity());
  }

  @Override
  public long heapShare() {
    return share.heap();
  }

  public CopyShare share() {
    return share;
  }

  public LogSpace logSpace() {
    return logSpace;
  }

  /**
   * The disk's free bytes. If the Raft log is short of space, the journal first gives up what it
   * can of its reserve. If the disk has more free than the journal knows of, as after a purge of
   * the log, {@link #usage} is brought up to date: a journal that refuses messages writes nothing,
   * and so would not notice until its next tick.
   */
  public long freeSpace() throws IOException {
    long free = logSpace.free();
    boolean isShort = share.of(free) < logSpace.keptFree();
    if ((!isShort && share.of(free) <= measuredFree) || !lock.tryLock()) {
      return free;
    }
    try {
      if (journal != null && isShort) {
        journal.keepFree(logSpace.keptFree());
      } else if (journal != null) {
        journal.measureFreeSpace();
      }
      publishFigures();
      return logSpace.free();
    } finally {
      lock.unlock();
    }
  }

  /** See {@link Journal#shrink}. */
  public void shrink() {
    answer(() -> Optional.ofNullable(journal).ifPresent(Journal::shrink));
  }

  /** The Raft log position of the last change that was applied. Takes no lock. */
  public LogPosition position() {
    return position;
  }

  /**
   * Sets the open journal's position to the start of a new group's log, whatever its position was
   * in another group's.
   */
  public void restartAt(LogPosition first) {
    answer(() -> Objects.requireNonNull(journal).setPosition(first));
    position = first;
  }

  /** Waits while the disk is behind, so that no more of a change piles up in memory. */
  public void awaitDisk() {
    lock.lock();
    try {
      while (!isOver && journal != null && !journal.isKeepingUp()) {
        journal.flush();
        jobDone.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  /** The heap that changes take until they are in the files. It takes no lock. */
  @Override
  public long heapBytes() {
    return heapBytes;
  }

  /**
   * Applies a change, unless the journal already has it. No buffer may be empty. Once the journal
   * is closed or has failed this does nothing: the change is applied after the next start.
   */
  public void apply(Queue<ByteBuffer> change, LogPosition entry) throws IOException {
    lock.lock();
    try {
      if (!isOver && entry.index() > position.index()) {
        Journal open = Objects.requireNonNull(journal, "A change came before any snapshot");
        long before = open.heapBytes();
        if (Change.apply(change, open, position.isKnown())) {
          open.setPosition(entry);
          position = entry;
        }
        publishFigures();
        unflushedBytes += heapBytes - before;
        if (unflushedBytes >= Math.min(SYNC_BYTES, share.heap() / 256)) {
          unflushedBytes = 0;
          open.flush();
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // Half of a change must never be written.
      Optional.ofNullable(journal).ifPresent(Journal::abandon);
      isOver = true;
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /** Runs a job once every change so far is in the files, and waits for it. */
  @Override
  public void inspect(JournalImage.Job job) throws IOException {
    CompletableFuture<Boolean> inspected =
        whenSynced((synced, done) -> synced.inspect(job, () -> done.accept(true)));
    Threads.await(inspected);
  }

  /**
   * Reads entries asynchronously. Their locations are resolved before any later release takes
   * effect.
   */
  @Override
  public CompletableFuture<List<byte[]>> read(long[] ids, int maxBytes) {
    return whenSynced((synced, done) -> synced.read(ids, maxBytes, done));
  }

  private <T> CompletableFuture<T> whenSynced(BiConsumer<Journal, Consumer<T>> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Consumer<T> done =
        value -> {
          result.complete(value);
          awaited.removeIf(CompletableFuture::isDone);
        };
    answer(
        () -> {
          Journal open = journal;
          if (open == null || isOver) {
            result.completeExceptionally(closed());
          } else {
            awaited.add(result);
            open.whenSynced(() -> work.accept(open, done));
          }
        });
    return result;
  }

  @Override
  public boolean hasRoomFor(long bytes) {
    lock.lock();
    try {
      return journal != null && journal.hasRoomFor(bytes);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public JournalUsage usage() {
    return usage;
  }

  @Override
  public void close() {
    timer.shutdown();
    lock.lock();
    try {
      isOver = true;
      jobDone.signalAll();
      shut();
      Quietly.close(disk);
    } finally {
      lock.unlock();
    }
    worker.stop();
  }
}

package io.weft.node.journal;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An append-only store of opaque entries under rising ids, each durable until it is released.
 *
 * <p>An entry has one or more holds, each with an id of its own, and is dead when all of them are
 * released. Whatever is added or released between two calls of {@link #flush} survives a crash
 * together or not at all, and never without what came before it.
 *
 * <p>Only {@link #open} and {@link #close} block. Everything between them belongs to the node's
 * thread. The journal has no thread and no clock of its own.
 */
public final class Journal implements EntryStore {
  private static final System.Logger LOG = System.getLogger("io.weft.node");

  /** 512 MiB, and room for what a caller puts before a body of that size. */
  private static final int LARGEST_ENTRY = 513 << 20;

  private static final int MOST_HOLDS = 1 << 24;
  private static final int TICKS_BETWEEN_WARNINGS = 60;
  private static final int SMALL_GARBAGE = 16 << 10;

  private final Disk disk;
  private final DiskQuota quota;
  private final SegmentCatalog catalog;
  private final Appender appender;
  private final Compactor compactor;
  private final Indexer indexer;
  private final JournalJobs jobs;
  private final GroupCommit groupCommit = new GroupCommit();
  private final ArrayDeque<Runnable> confirmed = new ArrayDeque<>();
  private final JournalJobs.Task appendJob = this::append;
  private final Runnable onAppended = this::onAppended;

  private Batch gathering = new Batch();
  private Batch writing = new Batch();
  private long mostUnsynced = Long.MAX_VALUE;
  private long nextId;
  private int checkpointBytes;

  /** Whether a batch or a checkpoint is being written. There is never more than one. */
  private boolean isBusy;

  private boolean isFlushed = true;
  private boolean isHeldBack;
  private boolean isCheckpointBehind;
  private boolean wasQuiet;
  private boolean wantsCheckpoint;
  private boolean wantsRoll;
  private boolean hasRefused;

  /** Ticks with room that must pass before a shortage is logged again. */
  private int untilNextWarning;

  /** Repeats a write that even the reserve had no room for. Nothing else is written meanwhile. */
  private @Nullable Runnable refusedWrite;

  private Journal(Disk disk, DiskQuota quota, SegmentCatalog catalog) throws IOException {
    this.disk = disk;
    this.quota = quota;
    this.catalog = catalog;
    this.appender = new Appender(disk, quota, catalog);
    this.jobs = new JournalJobs(disk);
    this.compactor = new Compactor(disk, quota, catalog, jobs);
    this.indexer = new Indexer(disk, quota, catalog, jobs, compactor::onIndexed);
    this.checkpointBytes = catalog.encodeCheckpoint().length;
    this.nextId = catalog.active().endId();
    this.isCheckpointBehind = catalog.active().length > FileFormat.SEGMENT_HEADER;
  }

  /**
   * Recovers the folder's journal, or makes one. The journal owns the disk from here on, and closes
   * it if this fails.
   *
   * @param quotaBytes the most that the files may take, or 0 for the disk's own limit
   * @param segmentBytes the size of a file; less is used if the quota or the disk is small
   */
  public static Journal open(Disk disk, long quotaBytes, int segmentBytes, ReplayListener replay)
      throws IOException {
    try {
      DiskQuota quota = new DiskQuota(disk, quotaBytes, segmentBytes);
      if (Recovery.isUnused(disk)) {
        Recovery.create(disk, quota, disk.random() | 1, List.of(), 1);
      }
      Recovery recovery = Recovery.fromIndexes(disk, replay);
      recovery.repair(quota);
      quota.replenish();
      return new Journal(disk, quota, recovery.catalog);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      Quietly.close(disk);
      throw e;
    }
  }

  /**
   * Returns a source that opens and starts a folder's journal for a node. A failure of the disk is
   * thrown on the node's thread.
   */
  public static Source on(Disk disk, Settings settings, Outliner outliner) {
    return (host, replay) -> {
      Journal opened = open(disk, settings, replay);
      opened.keepIndexes(outliner);
      opened.appender.slowTo(JournalThrottle.fromProperty());
      opened.start(
          host,
          failure -> {
            throw new UncheckedIOException(Printable.reason(failure), failure);
          });
      return opened;
    };
  }

  public static Journal open(Disk disk, Settings settings, ReplayListener replay)
      throws IOException {
    int segmentBytes = settings.get(NodeSettings.SEGMENT_SIZE).intValue();
    return open(disk, settings.get(NodeSettings.DISK_LIMIT), segmentBytes, replay);
  }

  /**
   * Lets the journal run jobs on a host. After {@code onFatal}, which is called at most once,
   * nothing is written or confirmed.
   */
  public void start(Host host, Consumer<IOException> onFatal) {
    long heap = host.maxHeap();
    mostUnsynced = heap / 32;
    gathering.fitHeap(heap);
    writing.fitHeap(heap);
    jobs.start(host, onFatal);
  }

  /** From now on, gives each segment of a backlog an index, so that a replay need not read it. */
  public void keepIndexes(Outliner outliner) {
    indexer.use(outliner);
  }

  @Override
  public long identity() {
    return catalog.identity;
  }

  /** The id that the next entry will get. */
  public long nextId() {
    return nextId;
  }

  @Override
  public long add(int holds, byte[] head, int headLength, byte[] body, int bodyLength) {
    long id = admit(holds, (long) headLength + bodyLength);
    gathering.add(id, holds, head, headLength, body, bodyLength);
    return id;
  }

  /** The latest Raft log position that has been synced to the files. */
  public LogPosition position() {
    return catalog.position();
  }

  /**
   * Records the Raft log position that a replica has applied, atomically with the entries that it
   * adds and releases for that position.
   */
  public void setPosition(LogPosition reached) {
    gathering.setPosition(reached);
    isFlushed = false;
  }

  /**
   * Leaves this much of the disk free from now on, if need be out of the reserve. Unlike most
   * methods of an open journal, it blocks.
   */
  public void keepFree(long bytes) throws IOException {
    quota.keepFree(bytes);
  }

  /** Changes the most that the files may take; 0 for no limit. The segments keep their size. */
  public void setQuota(long bytes) {
    quota.setQuota(bytes);
  }

  /** The disk's free bytes as last measured, which {@link #usage} and admission go by. */
  public long measuredFreeSpace() {
    return quota.measuredFree();
  }

  /**
   * Measures the disk now, so that space which something else has freed counts before the next
   * tick. Like {@link #keepFree}, it blocks.
   */
  public void measureFreeSpace() throws IOException {
    quota.measure();
  }

  /** Adds an entry whose bytes are next in a queue, and removes each buffer that it empties. */
  public void copy(int holds, int length, Queue<ByteBuffer> source) {
    gathering.add(admit(holds, length), holds, length, source);
  }

  private long admit(int holds, long length) {
    if (holds < 1 || holds > MOST_HOLDS || length > LARGEST_ENTRY) {
      throw new IllegalArgumentException(
          "The journal cannot keep an entry of " + length + " bytes with " + holds + " holds.");
    }
    isFlushed = false;
    nextId += holds;
    return nextId - holds;
  }

  @Override
  public void release(long id) {
    if (id < 1 || id >= nextId) {
      throw new IllegalArgumentException("The journal never gave out id " + id + ".");
    }
    gathering.release(id);
    isFlushed = false;
  }

  @Override
  public void flush() {
    isFlushed = true;
    quota.promise(unsyncedBytes() + checkpointBytes);
    if (compactor.isDue()) {
      compactor.reclaim(isShort());
    }
    isHeldBack = false;
    if (isBusy || jobs.isStopped()) {
      return;
    }
    if (isCheckpointDue()) {
      checkpoint();
    } else if (!gathering.isEmpty() && !waitsForSpace()) {
      isHeldBack = groupCommit.isAwaited(gathering.waiters.size(), gathering.size(), jobs.nanos());
      if (!isHeldBack) {
        swapBatches();
        write(appendJob, onAppended);
      }
    }
  }

  @Override
  public boolean isHeldBack() {
    return isHeldBack && !jobs.isStopped();
  }

  @Override
  public boolean areSyncsFast(long nanos) {
    return groupCommit.areSyncsFast(nanos);
  }

  @Override
  public void whenSynced(Runnable callback) {
    if (jobs.isStopped()) {
      return;
    }
    if (!gathering.isEmpty()) {
      gathering.waiters.add(callback);
    } else if (!writing.isEmpty()) {
      writing.waiters.add(callback);
    } else if (!confirmed.isEmpty()) {
      confirmed.add(callback);
    } else {
      callback.run();
    }
  }

  /**
   * False while over 16 MiB waits for the disk, or over a sixteenth of a small quota or disk, or a
   * thirty-second of a small heap.
   */
  @Override
  public boolean isKeepingUp() {
    return unsyncedBytes() <= Math.min(quota.fullReserve / 2, mostUnsynced);
  }

  @Override
  public long heapBytes() {
    return unsyncedBytes();
  }

  /**
   * Reports disk usage. With less than 1 MiB left, or one segment if that is smaller, the journal
   * counts as full, since the next message may not fit.
   */
  @Override
  public JournalUsage usage() {
    long used = compactor.usedBytes() + checkpointBytes;
    boolean hasRoom = admits(Math.min(quota.segmentBytes, 1 << 20));
    return groupCommit.usage(used, used + Math.max(0, quota.room(used)), hasRoom);
  }

  @Override
  public boolean hasRoomFor(long bytes) {
    if (admits(bytes)) {
      return true;
    }
    if (!hasRefused) {
      hasRefused = true;
      hurry();
      warnOfShortage();
    }
    return false;
  }

  private void warnOfShortage() {
    if (untilNextWarning == 0) {
      LOG.log(System.Logger.Level.WARNING, quota.explainShortage(compactor.usedBytes()));
    }
    untilNextWarning = TICKS_BETWEEN_WARNINGS;
  }

  @Override
  public void read(long[] ids, int maxBytes, Consumer<List<byte[]>> onRead) {
    jobs.call(Host.Line.PAGING, new EntryRead(disk, catalog, ids, maxBytes), onRead);
  }

  /** Runs a job on what has been synced so far, and then {@code onDone}. Reads wait for it. */
  @Override
  public void inspect(JournalImage.Job job, Runnable onDone) {
    JournalImage image = new JournalImage(disk, catalog);
    jobs.run(Host.Line.PAGING, () -> job.run(image), onDone);
  }

  @Override
  public void tick() {
    if (refusedWrite != null) {
      refusedWrite.run();
    }
    boolean isShort = isShort();
    if (wasQuiet && gathering.isEmpty() && writing.isEmpty()) {
      // Once a checkpoint covers the last batch, damage to it cannot pass for a torn write.
      wantsCheckpoint |= isCheckpointBehind;
      wantsRoll |= isActiveWasteful();
      gathering.shrink();
      writing.shrink();
    }
    if (isShort) {
      hurry();
    } else if (untilNextWarning > 0) {
      untilNextWarning--;
    }
    if (!usage().hasRoom()) {
      warnOfShortage();
    }
    compactor.tick(isShort);
    indexer.tick(isShort);
    wasQuiet = true;
    hasRefused = false;
  }

  /**
   * Reclaims the last segment if it is mostly garbage, however little that is on this disk. A
   * replica's snapshot holds that segment, and may have to fit on a fuller disk.
   */
  public void shrink() {
    wantsRoll |=
        catalog.active().garbage() >= Math.max(catalog.active().liveBytes(), SMALL_GARBAGE);
  }

  /** Writes and confirms nothing more. */
  public void abandon() {
    jobs.stop();
  }

  /** Whether there is nothing to write, and no job to wait for. */
  public boolean isIdle() {
    return jobs.isIdle() && (jobs.isStopped() || (gathering.isEmpty() && !isCheckpointDue()));
  }

  /** Frees the files and the lock. Call it when the host's jobs are done. No callback runs. */
  @Override
  public void close() {
    boolean mayWrite = !jobs.isStopped() && !isBusy;
    jobs.stop();
    try {
      if (mayWrite) {
        writeLast();
      }
    } catch (IOException e) {
      LOG.log(System.Logger.Level.WARNING, "Closing the journal: " + Printable.reason(e));
    } finally {
      Quietly.close(appender);
      Quietly.close(disk);
    }
  }

  private void writeLast() throws IOException {
    if (isFlushed && !gathering.isEmpty()) {
      swapBatches();
      append();
      catalog.apply(writing);
      isCheckpointBehind = true;
    }
    appender.trim();
    if (isCheckpointBehind) {
      Checkpoint.write(disk, quota, catalog.encodeCheckpoint());
    }
  }

  /**
   * Runs a write as a job, and repeats it at each tick while the disk is full. That is safe because
   * a write refused for lack of space, unlike a failed sync, leaves the file in a known state.
   */
  private void write(JournalJobs.Task task, Runnable onDone) {
    isBusy = true;
    boolean isRepeat = refusedWrite != null;
    refusedWrite = null;
    jobs.call(
        Host.Line.JOURNAL,
        () -> {
          try {
            task.run();
            return "";
          } catch (Disk.FullException e) {
            return Printable.reason(e);
          }
        },
        refusal -> {
          if (refusal.isEmpty()) {
            onDone.run();
            return;
          }
          refusedWrite = () -> write(task, onDone);
          if (!isRepeat) {
            LOG.log(
                System.Logger.Level.WARNING,
                refusal + " Nothing is confirmed until there is space.");
          }
        });
  }

  private void swapBatches() {
    Batch full = gathering;
    full.finish(catalog.active().length);
    gathering = writing;
    writing = full;
  }

  private void append() throws IOException {
    appender.append(writing);
  }

  private void onAppended() {
    catalog.apply(writing);
    writing.clear();
    isBusy = false;
    isCheckpointBehind = true;
    wasQuiet = false;
    if (isShort()) {
      hurry();
    } else if (catalog.takeNewlyDead()) {
      compactor.lookAgain();
    }
    groupCommit.onSynced(writing.waiters.size(), gathering.waiters.size(), jobs.nanos());
    while (!writing.waiters.isEmpty()) {
      confirmed.add(writing.waiters.remove());
    }
    while (!confirmed.isEmpty() && !jobs.isStopped()) {
      confirmed.remove().run();
    }
  }

  /** On a full disk, a run of small batches must not spend the reserve before space comes back. */
  private boolean waitsForSpace() {
    return compactor.isWorking() && quota.spare() < 0;
  }

  private boolean isCheckpointDue() {
    return wantsCheckpoint || isRollDue() || compactor.needsCheckpoint();
  }

  private boolean isRollDue() {
    return wantsRoll || catalog.isActiveFull(quota.segmentBytes);
  }

  private void checkpoint() {
    boolean rolls = isRollDue();
    if (rolls) {
      compactor.onSealed(catalog.active());
      catalog.roll();
      compactor.reclaim(isShort());
    }
    Segment active = catalog.active();
    byte[] bytes = catalog.encodeCheckpoint();
    checkpointBytes = bytes.length;
    Runnable deleteRetired = compactor.onCheckpoint();
    wantsRoll = false;
    wantsCheckpoint = false;
    isCheckpointBehind = false;
    write(
        () -> {
          if (rolls) {
            appender.roll(active);
          }
          Checkpoint.write(disk, quota, bytes);
        },
        () -> {
          isBusy = false;
          deleteRetired.run();
        });
  }

  private long unsyncedBytes() {
    return (long) gathering.size() + writing.size();
  }

  private boolean admits(long bytes) {
    long more = unsyncedBytes() + checkpointBytes + Math.min(bytes, 1L << 62);
    return refusedWrite == null && quota.admits(compactor.usedBytes() + checkpointBytes, more);
  }

  private boolean isShort() {
    return hasRefused || !admits(quota.segmentBytes);
  }

  /** Reclaims garbage now that would otherwise be left for later, because space is short. */
  private void hurry() {
    wantsRoll |= catalog.active().garbage() >= garbageWorthARoll();
    compactor.lookAgain();
  }

  private boolean isActiveWasteful() {
    Segment active = catalog.active();
    return active.garbage() >= Math.max(active.liveBytes(), garbageWorthARoll());
  }

  private int garbageWorthARoll() {
    return Math.max(1, Math.min(quota.segmentBytes / 2, quota.fullReserve / 16));
  }
}

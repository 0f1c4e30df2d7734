package io.weft.it.simulation;

import io.weft.core.settings.Settings;
import io.weft.node.journal.Journal;
import io.weft.node.journal.JournalImage;
import io.weft.node.journal.JournalUsage;
import io.weft.node.journal.LogPosition;
import io.weft.node.journal.ReplayListener;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.store.EntryOutliner;
import io.weft.replication.journal.AppliedJournal;
import io.weft.replication.journal.ChangeProbe;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A replica's real journal for one life of its process. This class stands in for {@code
 * LocalJournal}, which has threads of its own: it applies changes, and syncs them lazily.
 */
final class ReplicaJournal implements AppliedJournal {
  final SimulatedHost host;

  private final List<CompletableFuture<?>> reads = new ArrayList<>();
  private final World world;
  private final Journal journal;
  private final int syncMillis;
  private LogPosition position;
  private @Nullable IOException failure;
  private long nextSync;
  private long nextTick;

  ReplicaJournal(World world, SimulatedDisk disk, Settings settings) throws IOException {
    this.world = world;
    host = new SimulatedHost(world, false);
    syncMillis = world.anyOf(50, 50, 500);
    journal = Journal.open(disk, settings, ReplayListener.NONE);
    journal.keepIndexes(new EntryOutliner());
    journal.start(host, cause -> failure = cause);
    position = journal.position();
  }

  /** Makes a journal that stands at the start of a group's log. */
  static void found(World world, SimulatedDisk disk, Settings settings) throws IOException {
    ReplicaJournal made = new ReplicaJournal(world, disk, settings);
    made.journal.setPosition(RaftModel.FOUNDING);
    made.close();
  }

  LogPosition position() {
    return position;
  }

  @Nullable IOException failure() {
    return failure;
  }

  boolean isKeepingUp() {
    return journal.isKeepingUp();
  }

  void apply(List<ByteBuffer> change, LogPosition entry) throws IOException {
    if (ChangeProbe.apply(change, journal, true)) {
      journal.setPosition(entry);
      position = entry;
    }
  }

  /** Runs the callbacks of the jobs that are done, and the timers. */
  void step() {
    host.answer();
    if (world.millis() >= nextSync || !journal.isKeepingUp() || isReading()) {
      nextSync = world.millis() + syncMillis;
      journal.flush();
    }
    if (world.millis() >= nextTick) {
      nextTick = world.millis() + 1000;
      journal.tick();
    }
  }

  void close() {
    journal.flush();
    while (!host.isIdle()) {
      host.hurry();
    }
    journal.close();
  }

  @Override
  public long identity() {
    return journal.identity();
  }

  @Override
  public long heapBytes() {
    return journal.heapBytes();
  }

  @Override
  public JournalUsage usage() {
    return journal.usage();
  }

  @Override
  public boolean hasRoomFor(long bytes) {
    return journal.hasRoomFor(bytes);
  }

  @Override
  public CompletableFuture<List<byte[]>> read(long[] ids, int maxBytes) {
    CompletableFuture<List<byte[]>> entries = new CompletableFuture<>();
    reads.add(entries);
    journal.whenSynced(() -> journal.read(ids, maxBytes, entries::complete));
    journal.flush();
    return entries;
  }

  /** Whether a job that awaits a read might block. */
  boolean isReading() {
    reads.removeIf(CompletableFuture::isDone);
    return !reads.isEmpty();
  }

  /** Whether all that has been applied is in the files, so that {@link #inspect} need not wait. */
  boolean isSynced() {
    boolean[] isSynced = {false};
    journal.whenSynced(() -> isSynced[0] = true);
    return isSynced[0];
  }

  /** Takes no simulated time, so it is only for a journal that {@link #isSynced}. */
  @Override
  public void inspect(JournalImage.Job job) throws IOException {
    world.check(isSynced(), "A journal was inspected too soon", position);
    journal.inspect(job, () -> {});
    host.hurry();
    if (failure != null) {
      throw failure;
    }
  }
}

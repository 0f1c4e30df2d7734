package io.weft.replication.journal;

import io.weft.core.settings.Printable;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.GroupCommit;
import io.weft.node.journal.JournalImage;
import io.weft.node.journal.JournalThrottle;
import io.weft.node.journal.JournalUsage;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The leader's entry store, which replicates each change, and lasts as long as one node leads the
 * group. Here "synced" means that a majority has a change on disk. One change is under way at a
 * time, and the next gathers meanwhile.
 *
 * <p>A callback always waits for a change that was proposed after the callback was registered, if
 * need be an empty one. So a leader that does not yet know that it was deposed confirms nothing
 * from stale state. After one failed proposal nothing more is confirmed. For the node's thread.
 */
public final class ReplicatedJournal implements EntryStore {
  private static final long MOST_UNSYNCED = 8 << 20;

  /**
   * Replicates a change to a majority and applies it to the local journal. It blocks. If it throws,
   * the change may or may not have been committed.
   */
  public interface Proposer {
    void propose(Change change) throws IOException;
  }

  private final GroupCommit groupCommit = new GroupCommit();
  private final AppliedJournal local;
  private final Host host;
  private final long identity;
  private final Runnable onLost;
  private final LongSupplier groupRoom;
  private final Host.Job<Boolean> proposal;

  private Change gathering;
  private Change proposed = new Change(0);
  private ArrayDeque<Runnable> waiting = new ArrayDeque<>();
  private ArrayDeque<Runnable> confirming = new ArrayDeque<>();
  private boolean isBusy;
  private boolean isHeldBack;
  private boolean isLost;
  private boolean hasWarned;

  private ReplicatedJournal(
      AppliedJournal local,
      Host host,
      long nextId,
      Proposer proposer,
      LongSupplier groupRoom,
      Runnable onLost) {
    this.groupRoom = groupRoom;
    this.local = local;
    this.host = host;
    this.onLost = onLost;
    identity = local.identity();
    gathering = new Change(nextId);
    JournalThrottle throttle = JournalThrottle.fromProperty();
    proposal =
        () -> {
          throttle.await(proposed.size());
          proposer.propose(proposed);
          return true;
        };
  }

  /**
   * Returns the source of a replicated store over a local journal, which must have every committed
   * change.
   *
   * @param groupRoom how many more bytes fit on the disks of a majority
   * @param onLost runs on the node's thread when a proposal or a read has failed; the node must
   *     then be stopped
   */
  public static Source on(
      AppliedJournal local, Proposer proposer, LongSupplier groupRoom, Runnable onLost) {
    return (host, replay) -> {
      AtomicLong nextId = new AtomicLong();
      local.inspect(
          image -> {
            image.replay(replay);
            nextId.set(image.nextId());
          });
      return new ReplicatedJournal(local, host, nextId.get(), proposer, groupRoom, onLost);
    };
  }

  @Override
  public long identity() {
    return identity;
  }

  @Override
  public long add(int holds, byte[] head, int headLength, byte[] body, int bodyLength) {
    return gathering.add(holds, head, headLength, body, bodyLength);
  }

  @Override
  public void release(long id) {
    // Check here: once in the Raft log, a wrong id would stop every replica.
    if (id < 1 || id >= gathering.nextId()) {
      throw new IllegalArgumentException("The journal never gave out id " + id + ".");
    }
    gathering.release(id);
  }

  @Override
  public void whenSynced(Runnable callback) {
    waiting.add(callback);
  }

  @Override
  public void flush() {
    isHeldBack = false;
    if (isBusy || isLost || (gathering.isEmpty() && waiting.isEmpty())) {
      return;
    }
    isHeldBack = groupCommit.isAwaited(waiting.size(), gathering.size(), host.nanos());
    if (!isHeldBack) {
      swap();
      isBusy = true;
      host.offload(Host.Line.JOURNAL, proposal, done -> confirm(), failure -> lose());
    }
  }

  private void swap() {
    Change full = gathering;
    gathering = proposed;
    gathering.begin(full.nextId());
    proposed = full;
    ArrayDeque<Runnable> none = confirming;
    confirming = waiting;
    waiting = none;
  }

  private void confirm() {
    isBusy = false;
    proposed.begin(0);
    groupCommit.onSynced(confirming.size(), waiting.size(), host.nanos());
    while (!confirming.isEmpty()) {
      confirming.remove().run();
    }
  }

  private void lose() {
    isLost = true;
    onLost.run();
  }

  @Override
  public boolean isHeldBack() {
    return isHeldBack;
  }

  /** Always false, since busy polling would take the processor from the threads that replicate. */
  @Override
  public boolean areSyncsFast(long nanos) {
    return false;
  }

  @Override
  public boolean isKeepingUp() {
    return unsyncedBytes() <= Math.min(MOST_UNSYNCED, local.heapShare() / 32);
  }

  @Override
  public long heapBytes() {
    return unsyncedBytes() + local.heapBytes();
  }

  private long unsyncedBytes() {
    return (long) gathering.size() + proposed.size();
  }

  @Override
  public JournalUsage usage() {
    JournalUsage own = local.usage();
    long room = Math.max(0, Math.min(own.limit() - own.bytes(), groupRoom.getAsLong()));
    return groupCommit.usage(own.bytes(), own.bytes() + room, own.hasRoom() && room > 0);
  }

  @Override
  public boolean hasRoomFor(long bytes) {
    long wanted = unsyncedBytes() + Math.min(bytes, 1L << 61);
    if (!local.hasRoomFor(wanted)) {
      return false;
    }
    long room = groupRoom.getAsLong();
    if (wanted > room && !hasWarned) {
      hasWarned = true;
      System.getLogger("io.weft.replication")
          .log(
              System.Logger.Level.WARNING,
              "A majority of the replicas has room on disk for only %s more. Consume messages, or give each replica more disk or a higher diskLimit. Until then, persistent messages wait."
                  .formatted(Printable.size(Math.max(0, room))));
    }
    return wanted <= room;
  }

  @Override
  public void read(long[] ids, int maxBytes, Consumer<List<byte[]>> onRead) {
    CompletableFuture<List<byte[]>> entries = local.read(ids.clone(), maxBytes);
    host.offload(Host.Line.PAGING, () -> Threads.await(entries), onRead, failure -> lose());
  }

  @Override
  public void inspect(JournalImage.Job job, Runnable onDone) {
    Host.Job<Boolean> inspection =
        () -> {
          local.inspect(job);
          return true;
        };
    host.offload(Host.Line.PAGING, inspection, done -> onDone.run(), failure -> lose());
  }

  /** Does nothing: the local journal has its own timer. */
  @Override
  public void tick() {}

  /** Does nothing: the local journal outlives the node. */
  @Override
  public void close() {}
}

package io.weft.node.store;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.JournalImage;
import io.weft.node.journal.JournalUsage;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the node's messages and other durable state to the journal, and runs callbacks once they
 * are synced. All that changes in one turn is journalled together or not at all. On a node without
 * a folder every id is 0 and everything is synced at once. For the node's thread.
 *
 * <pre>
 * a message:  byte 0, varint n, n longs (its queues: one hold for each), the message
 * the rest:   byte 1, an {@link Entry}
 * </pre>
 */
public final class Store {
  /** What a client is told when {@link #hasRoomFor} is false. */
  public static final String DISK_FULL =
      "The node's disk, or its diskLimit, has no room for more persistent messages";

  /** The longest that {@link #pause} lasts, in ticks of about a second. */
  public static final int PAUSE_TICKS = 5;

  static final int MESSAGE = 0;

  private static final byte[] NOTHING = {};
  private static final int ENTRY = 1;
  private static final int SEQUENCE = Entry.CODEC.idOf(Entry.SessionMark.class);

  private static final int STAGED = Entry.CODEC.idOf(Entry.Staged.class);

  private static final int COMPOSITE_STAGED = Entry.CODEC.idOf(Entry.CompositeStaged.class);

  private final Encoder head = new Encoder(256);
  private final ProducerSequences sequences;
  private final SyncDeferral deferral = new SyncDeferral();
  private final Host host;
  private final ArrayDeque<Runnable> awaitingSequences = new ArrayDeque<>();
  private final List<Long> releasedInReplay = new ArrayList<>();
  private @Nullable EntryStore journal;
  private final boolean replicated;
  private boolean replaying;
  private boolean abandoned;
  private long releases;
  private int unsyncedDeletions;
  private int pauseTicksLeft;
  private int unawaitedCommits;
  private boolean isDeferring;

  /** Takes in what the journal holds, in the order in which it was added. */
  public interface Recovery {
    /** Takes in a message, or returns false to be given its bytes instead. */
    boolean message(long id, long queue, MessageOutline message);

    void message(long id, long queue, byte[] bytes, int offset, int length);

    void entry(long id, Entry entry) throws IOException;
  }

  public Store(Host host, boolean replicated) {
    this.host = host;
    this.replicated = replicated;
    sequences = new ProducerSequences(this, host);
  }

  /** Replays a journal, and keeps everything in it from now on. */
  public void open(EntryStore.Source source, Host host, Recovery recovery) throws IOException {
    replaying = true;
    EntryStore opened = source.open(host, new EntryReplay(recovery));
    journal = opened;
    replaying = false;
    releasedInReplay.forEach(opened::release);
    releasedInReplay.clear();
  }

  public boolean isDurable() {
    return journal != null;
  }

  public boolean isReplicated() {
    return replicated;
  }

  public boolean isReplaying() {
    return replaying;
  }

  /** Names the journal for all its life; 0 if there is none. */
  public long identity() {
    return journal == null ? 0 : journal.identity();
  }

  public ProducerSequences sequences() {
    return sequences;
  }

  public long add(Entry entry) {
    if (journal == null) {
      return 0;
    }
    head.clear(4096);
    Entry.CODEC.write(entry, head.putByte(ENTRY));
    return journal.add(1, head.array(), head.size(), NOTHING, 0);
  }

  /** Adds a message once for all its queues, and returns its id in the first; the others follow. */
  public long addMessage(long[] queues, int count, byte[] message, int length) {
    head.clear(4096);
    head.putByte(MESSAGE).putVarint(count);
    for (int i = 0; i < count; i++) {
      head.putLong(queues[i]);
    }

    return Objects.requireNonNull(journal).add(count, head.array(), head.size(), message, length);
  }

  /**
   * Adds an {@link Entry.Staged} or, if there are {@code parts}, an {@link Entry.CompositeStaged}.
   * The codec would copy the message twice.
   */
  public long addStaged(
      List<Address> parts, Address to, long origin, String clientId, byte[] message, int length) {
    head.clear(4096);
    head.putByte(ENTRY).putByte(parts.isEmpty() ? STAGED : COMPOSITE_STAGED);
    if (!parts.isEmpty()) {
      head.putVarint(parts.size());
      parts.forEach(part -> part.write(head));
    }
    to.write(head);
    head.putLong(origin).putString(clientId).putVarint(length + 1L);
    return Objects.requireNonNull(journal).add(1, head.array(), head.size(), message, length);
  }

  /** Adds an {@link Entry.SessionMark} without the codec, since most sends come with one. */
  long addSequence(long session, long sequence) {
    head.clear(4096);
    head.putByte(ENTRY).putByte(SEQUENCE).putLong(session).putLong(sequence);
    return Objects.requireNonNull(journal).add(1, head.array(), head.size(), NOTHING, 0);
  }

  /** Ends a hold, if {@code id} is one. */
  public void release(long id) {
    if (id > 0 && journal != null) {
      journal.release(id);
      releases++;
    } else if (id > 0) {
      releasedInReplay.add(id);
    }
  }

  /** How many holds have ended in this run. */
  public long releases() {
    return releases;
  }

  /** Ends the entry that defines a queue or a durable subscription, if {@code id} is one. */
  public void releaseDefinition(long id) {
    if (id > 0) {
      release(id);
      unsyncedDeletions++;
      whenSynced(() -> unsyncedDeletions--);
    }
  }

  /** Whether a crash now could bring back a queue or a durable subscription that was deleted. */
  public boolean isDeletionUnsynced() {
    return unsyncedDeletions > 0;
  }

  /** Notes a commit in this turn whose client is told of it before the sync. */
  public void onUnawaitedCommit() {
    unawaitedCommits++;
    whenSynced(() -> unawaitedCommits--);
  }

  /** Runs an action once the queues have the messages of every commit that a client knows of. */
  public void whenCommitsShow(Runnable action) {
    if (unawaitedCommits > 0) {
      whenSynced(action);
    } else {
      action.run();
    }
  }

  public long replace(long id, Entry entry) {
    release(id);
    return add(entry);
  }

  /** Reads a prefix of the messages with these ascending ids, and hands over each one's bytes. */
  public void read(long[] ids, int maxBytes, Consumer<List<Decoder>> onRead) {
    Objects.requireNonNull(journal)
        .read(
            ids,
            maxBytes,
            entries -> onRead.accept(entries.stream().map(Store::skipHead).toList()));
  }

  private static Decoder skipHead(byte[] entry) {
    Decoder in = new Decoder(entry);
    in.skip(1);
    in.skip(in.getVarint() * Long.BYTES);
    return in;
  }

  /** Runs an action, in order with the others, once every change so far is on the disk. */
  public void whenSynced(Runnable action) {
    deferral.onRequest();
    if (journal == null) {
      action.run();
    } else if (sequences.isDirty()) {
      awaitingSequences.add(action);
    } else {
      journal.whenSynced(action);
    }
  }

  /**
   * Like {@link #whenSynced}, for the answer to a part's prepare or to a coordinator's commit. The
   * changes that follow may then wait for that session's next transaction: see {@link
   * SyncDeferral}.
   */
  public void whenStepSynced(Runnable answer) {
    long began = host.nanos();
    long request = deferral.onStep(began);
    whenSynced(
        () -> {
          deferral.onStepSynced(request, began, host.nanos());
          answer.run();
        });
  }

  /** Runs a part's commit, which may share its sync with the prepare of the next part. */
  public void commitPart(Runnable commit) {
    deferral.commitPart(commit, host.nanos());
  }

  /**
   * Whether the last flush put off changes that no client waits for. If so, another must follow in
   * about a millisecond.
   */
  public boolean isDeferring() {
    return isDeferring;
  }

  /** Has the next flush put off nothing. */
  public void stopDeferring() {
    deferral.onRequest();
  }

  /**
   * Runs an action once this node is known to lead still: at once on a single node. A leader may
   * have been deposed unawares, which only a sync can rule out.
   */
  public void whenStillLeading(Runnable action) {
    if (replicated) {
      whenSynced(action);
    } else {
      action.run();
    }
  }

  /**
   * Runs a job on an image of the journal that has every change so far. There must be a journal.
   */
  public void inspect(JournalImage.Job job, Runnable onDone) {
    whenSynced(() -> Objects.requireNonNull(journal).inspect(job, onDone));
  }

  /**
   * Starts no more writes, so that nothing which changes from now on is stored or confirmed. It
   * lasts until {@link #resume}, or for {@link #PAUSE_TICKS}.
   */
  public void pause() {
    pauseTicksLeft = PAUSE_TICKS;
  }

  public boolean isPaused() {
    return pauseTicksLeft > 0;
  }

  public void resume() {
    pauseTicksLeft = 0;
  }

  /** Like {@link #inspect}, but waits for no sync: the image has all that has been confirmed. */
  public void inspectConfirmed(JournalImage.Job job, Runnable onDone) {
    Objects.requireNonNull(journal).inspect(job, onDone);
  }

  public boolean hasRoomFor(long bytes) {
    return journal == null || journal.hasRoomFor(bytes);
  }

  public JournalUsage usage() {
    return journal == null ? JournalUsage.NONE : journal.usage();
  }

  /** The heap that the journal holds for what it has not synced. */
  public long heapBytes() {
    return journal == null ? 0 : journal.heapBytes();
  }

  /** False while producers should wait for the disk. */
  public boolean isKeepingUp() {
    return journal == null || journal.isKeepingUp();
  }

  /**
   * Ends a turn's changes. Returns true if callbacks may have run and made more, so that the caller
   * must flush again.
   */
  public boolean flush() {
    isDeferring = deferral.isBetweenSteps() && deferral.isDeferring(host.nanos());
    if (journal == null || abandoned || isPaused() || isDeferring) {
      return false;
    }

    boolean wroteSequences = sequences.isDirty();
    if (wroteSequences) {
      sequences.write();
      for (int left = awaitingSequences.size(); left > 0; left--) {
        journal.whenSynced(awaitingSequences.remove());
      }
    }
    journal.flush();
    return wroteSequences;
  }

  /**
   * Whether the last flush held its changes back for group commit, so that another must follow
   * soon.
   */
  public boolean isHeldBack() {
    return journal != null && !abandoned && !isPaused() && journal.isHeldBack();
  }

  /** Whether syncs are quick and follow each other closely, as of this {@link Host#nanos} time. */
  public boolean areSyncsFast(long nanos) {
    return journal != null && journal.areSyncsFast(nanos);
  }

  public void tick() {
    pauseTicksLeft = Math.max(0, pauseTicksLeft - 1);
    sequences.tick();
    if (journal != null) {
      journal.tick();
    }
  }

  /** Writes nothing more: the node has failed, perhaps halfway through a change. */
  public void abandon() {
    abandoned = true;
  }

  /** Frees the folder, once the host has no jobs left. */
  public void close() {
    if (journal != null) {
      journal.close();
    }
  }
}

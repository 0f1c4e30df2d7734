package io.weft.node.store;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.node.turn.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The sessions' marks, by which a send that is repeated after a reconnection is known. A lost
 * session's is kept until its lease ends or the table is full. For the node's thread.
 */
public final class Marks {
  /** About the heap that one takes, with its place in a table and in the journal's index. */
  private static final int MARK_BYTES = 128;

  private static final int SHARE_OF_HEAP = 32;
  private static final long LEASE_MILLIS = Request.OpenSession.LEASE_SECONDS * 1000L;
  private static final long NEVER = Long.MIN_VALUE;

  private final Map<Long, Mark> open = new HashMap<>();

  /** Oldest first. */
  private final Map<Long, Mark> lost = new LinkedHashMap<>();

  private final List<Mark> dirty = new ArrayList<>();
  private final Store store;
  private final Host host;
  private final long limit;

  /** The latest time of loss among the sessions that have been forgotten. */
  private long forgottenUpTo = NEVER;

  private long forgottenEntry;
  private boolean isForgottenDirty;

  /**
   * The entries that were evicted in the replay, when the journal cannot yet release them. As steps
   * between rising ids they take about a byte each.
   */
  private Encoder evicted = new Encoder(0);

  private long lastEvicted;

  Marks(Store store, Host host) {
    this.store = store;
    this.host = host;
    limit = host.maxHeap() / SHARE_OF_HEAP / MARK_BYTES;
  }

  public long heapBytes() {
    return (long) (open.size() + lost.size()) * MARK_BYTES;
  }

  public Mark open(long session) {
    Mark found = lost.remove(session);
    Mark mark = open.computeIfAbsent(session, key -> found == null ? new Mark(key) : found);
    mark.lostAt = Mark.OPEN;
    return mark;
  }

  /** The answer to a session that resumes. */
  public Reply describe(Mark mark) {
    return mark.sequence == 0 && forgottenUpTo != NEVER
        ? new Reply.NoRecord(forgottenUpTo)
        : new Reply.Taken(mark.sequence);
  }

  /** The session was open when the node stopped. */
  public void restore(long id, Entry.SessionMark entry) {
    restore(id, entry.session(), entry.sequence(), Mark.OPEN);
  }

  public void restore(long id, Entry.SessionLost entry) {
    restore(id, entry.session(), entry.sequence(), entry.millis());
  }

  public void restore(long id, Entry.SessionsForgotten entry) {
    forgottenEntry = id;
    forgottenUpTo = Math.max(forgottenUpTo, entry.millis());
  }

  private void restore(long id, long session, long sequence, long lostAt) {
    Mark mark = new Mark(session);
    mark.sequence = sequence;
    mark.entry = id;
    mark.lostAt = lostAt;
    lost.put(session, mark);
    if (lost.size() > limit) {
      long entry = forgetOldest().entry;
      evicted.putVarint(entry - lastEvicted);
      lastEvicted = entry;
    }
  }

  /** Journals when the open sessions were lost, so that the next restart renews no lease. */
  public void finishRecovery() {
    long id = 0;
    for (Decoder in = new Decoder(evicted.array(), 0, evicted.size()); in.remaining() > 0; ) {
      id += in.getVarint();
      store.release(id);
    }
    evicted = new Encoder(0);
    for (Mark mark : lost.values().stream().filter(each -> each.lostAt == Mark.OPEN).toList()) {
      lost.remove(mark.session);
      lose(mark);
    }
  }

  /** Moves a mark; a {@code durable} move is journalled with the rest of this turn's changes. */
  public void advance(Mark mark, long sequence, boolean durable) {
    mark.sequence = Math.max(mark.sequence, sequence);
    if (durable) {
      markDirty(mark);
    }
  }

  private void markDirty(Mark mark) {
    if (!mark.dirty && store.isDurable()) {
      mark.dirty = true;
      dirty.add(mark);
    }
  }

  /** Forgets the mark of a session that has closed; that of a lost one is kept for the lease. */
  public void close(Mark mark, boolean clean) {
    if (!open.remove(mark.session, mark) || clean || mark.sequence == 0) {
      lost.remove(mark.session, mark);
      release(mark);
      return;
    }
    lose(mark);
    if (lost.size() > limit) {
      release(forgetOldest());
    }
  }

  private void lose(Mark mark) {
    mark.lostAt = host.millis();
    lost.put(mark.session, mark);
    if (mark.entry != 0) {
      markDirty(mark);
    }
  }

  private Mark oldest() {
    return lost.values().iterator().next();
  }

  private Mark forgetOldest() {
    Mark mark = oldest();
    lost.remove(mark.session);
    forgottenUpTo = Math.max(forgottenUpTo, mark.lostAt == Mark.OPEN ? host.millis() : mark.lostAt);
    isForgottenDirty = true;
    return mark;
  }

  private void release(Mark mark) {
    store.release(mark.entry);
    mark.entry = 0;
    mark.dirty = false;
  }

  boolean isDirty() {
    return !dirty.isEmpty() || isForgottenDirty;
  }

  void write() {
    for (int i = 0; i < dirty.size(); i++) {
      Mark mark = dirty.get(i);
      if (mark.dirty) {
        mark.dirty = false;
        store.release(mark.entry);
        mark.entry =
            mark.lostAt == Mark.OPEN
                ? store.addMark(mark.session, mark.sequence)
                : store.add(new Entry.SessionLost(mark.session, mark.sequence, mark.lostAt));
      }
    }
    dirty.clear();
    if (isForgottenDirty) {
      isForgottenDirty = false;
      forgottenEntry = store.replace(forgottenEntry, new Entry.SessionsForgotten(forgottenUpTo));
    }
  }

  void tick() {
    while (!lost.isEmpty() && host.millis() - oldest().lostAt > LEASE_MILLIS) {
      release(forgetOldest());
    }
  }
}

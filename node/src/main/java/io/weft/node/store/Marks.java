package io.weft.node.store;

import io.weft.core.control.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The sessions' marks, by which a send that is repeated after a reconnection is known. */
public final class Marks {
  private final Map<Long, Mark> bySession = new LinkedHashMap<>();
  private final List<Mark> dirty = new ArrayList<>();
  private final Store store;

  Marks(Store store) {
    this.store = store;
  }

  public Mark open(long session) {
    Mark mark = bySession.computeIfAbsent(session, Mark::new);
    mark.absent = -1;
    return mark;
  }

  public void restore(long id, Entry.SessionMark entry) {
    Mark mark = open(entry.session());
    mark.sequence = entry.sequence();
    mark.entry = id;
    mark.absent = 0;
  }

  /** Moves a mark; a {@code durable} move is journalled with the rest of this turn's changes. */
  public void advance(Mark mark, long sequence, boolean durable) {
    mark.sequence = Math.max(mark.sequence, sequence);
    if (durable && !mark.dirty && store.isDurable()) {
      mark.dirty = true;
      dirty.add(mark);
    }
  }

  /** Forgets the mark of a session that has closed; that of a lost one is kept for the lease. */
  public void close(Mark mark, boolean clean) {
    if (clean || mark.sequence == 0) {
      bySession.remove(mark.session);
      store.release(mark.entry);
      mark.entry = 0;
      mark.dirty = false;
    } else {
      mark.absent = 0;
    }
  }

  boolean isDirty() {
    return !dirty.isEmpty();
  }

  void write() {
    for (int i = 0; i < dirty.size(); i++) {
      Mark mark = dirty.get(i);
      if (mark.dirty) {
        mark.dirty = false;
        store.release(mark.entry);
        mark.entry = store.addMark(mark.session, mark.sequence);
      }
    }
    dirty.clear();
  }

  void tick() {
    for (Mark mark : List.copyOf(bySession.values())) {
      if (mark.absent >= 0 && ++mark.absent > Request.OpenSession.LEASE_SECONDS) {
        close(mark, true);
      }
    }
  }
}

package io.weft.node.store;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.turn.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The sessions' producer sequences, by which a send that is repeated after a reconnection is
 * recognized. A lost session's sequence is kept until its lease ends or the table is full. For the
 * node's thread.
 */
public final class ProducerSequences {
  /**
   * About the heap that one sequence takes, with its place in a table and in the journal's index.
   */
  private static final int SEQUENCE_BYTES = 128;

  private static final int SHARE_OF_HEAP = 32;
  private static final long LEASE_MILLIS = Request.OpenSession.LEASE_SECONDS * 1000L;
  private static final long NEVER = Long.MIN_VALUE;

  private final Map<Long, ProducerSequence> open = new HashMap<>();

  /** The sequences of lost sessions, oldest first. */
  private final Map<Long, ProducerSequence> lost = new LinkedHashMap<>();

  private final List<ProducerSequence> dirty = new ArrayList<>();
  private final Store store;
  private final Host host;
  private final long limit;

  /** The latest time of loss among the sessions that have been forgotten. */
  private long forgottenUpTo = NEVER;

  private long forgottenEntry;
  private boolean isForgottenDirty;

  /**
   * The entries that were evicted in the replay, when the journal cannot yet release them. They are
   * kept as varint deltas between rising ids, and take about a byte each.
   */
  private Encoder evicted = new Encoder(0);

  private long lastEvicted;

  ProducerSequences(Store store, Host host) {
    this.store = store;
    this.host = host;
    limit = host.maxHeap() / SHARE_OF_HEAP / SEQUENCE_BYTES;
  }

  public long heapBytes() {
    return (long) (open.size() + lost.size()) * SEQUENCE_BYTES;
  }

  public ProducerSequence open(long session) {
    ProducerSequence found = lost.remove(session);
    ProducerSequence producerSequence =
        open.computeIfAbsent(session, key -> found == null ? new ProducerSequence(key) : found);
    producerSequence.lostAt = ProducerSequence.OPEN;
    return producerSequence;
  }

  /** The answer to a session that resumes. */
  public Reply describe(ProducerSequence producerSequence) {
    return producerSequence.sequence == 0 && forgottenUpTo != NEVER
        ? new Reply.NoRecord(forgottenUpTo)
        : new Reply.LastSequence(producerSequence.sequence);
  }

  /** Restores the sequence of a session that was open when the node stopped. */
  public void restore(long id, Entry.SessionMark entry) {
    restore(id, entry.session(), entry.sequence(), ProducerSequence.OPEN);
  }

  public void restore(long id, Entry.SessionLost entry) {
    restore(id, entry.session(), entry.sequence(), entry.millis());
  }

  public void restore(long id, Entry.SessionsForgotten entry) {
    forgottenEntry = id;
    forgottenUpTo = Math.max(forgottenUpTo, entry.millis());
  }

  private void restore(long id, long session, long sequence, long lostAt) {
    ProducerSequence producerSequence = new ProducerSequence(session);
    producerSequence.sequence = sequence;
    producerSequence.entry = id;
    producerSequence.lostAt = lostAt;
    lost.put(session, producerSequence);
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
    for (ProducerSequence producerSequence :
        lost.values().stream().filter(each -> each.lostAt == ProducerSequence.OPEN).toList()) {
      lost.remove(producerSequence.session);
      lose(producerSequence);
    }
  }

  /**
   * Advances a producer sequence; a {@code durable} advance is journalled with the rest of this
   * turn's changes.
   */
  public void advance(ProducerSequence producerSequence, long sequence, boolean durable) {
    producerSequence.sequence = Math.max(producerSequence.sequence, sequence);
    if (durable) {
      markDirty(producerSequence);
    }
  }

  private void markDirty(ProducerSequence producerSequence) {
    if (!producerSequence.dirty && store.isDurable()) {
      producerSequence.dirty = true;
      dirty.add(producerSequence);
    }
  }

  /**
   * Forgets the producer sequence of a session that has closed; that of a lost one is kept for the
   * lease.
   */
  public void close(ProducerSequence producerSequence, boolean clean) {
    if (!open.remove(producerSequence.session, producerSequence)
        || clean
        || producerSequence.sequence == 0) {
      lost.remove(producerSequence.session, producerSequence);
      release(producerSequence);
      return;
    }
    lose(producerSequence);
    if (lost.size() > limit) {
      release(forgetOldest());
    }
  }

  private void lose(ProducerSequence producerSequence) {
    producerSequence.lostAt = host.millis();
    lost.put(producerSequence.session, producerSequence);
    if (producerSequence.entry != 0) {
      markDirty(producerSequence);
    }
  }

  private ProducerSequence oldest() {
    return lost.values().iterator().next();
  }

  private ProducerSequence forgetOldest() {
    ProducerSequence producerSequence = oldest();
    lost.remove(producerSequence.session);
    forgottenUpTo =
        Math.max(
            forgottenUpTo,
            producerSequence.lostAt == ProducerSequence.OPEN
                ? host.millis()
                : producerSequence.lostAt);
    isForgottenDirty = true;
    return producerSequence;
  }

  private void release(ProducerSequence producerSequence) {
    store.release(producerSequence.entry);
    producerSequence.entry = 0;
    producerSequence.dirty = false;
  }

  boolean isDirty() {
    return !dirty.isEmpty() || isForgottenDirty;
  }

  void write() {
    for (int i = 0; i < dirty.size(); i++) {
      ProducerSequence producerSequence = dirty.get(i);
      if (producerSequence.dirty) {
        producerSequence.dirty = false;
        store.release(producerSequence.entry);
        producerSequence.entry =
            producerSequence.lostAt == ProducerSequence.OPEN
                ? store.addSequence(producerSequence.session, producerSequence.sequence)
                : store.add(
                    new Entry.SessionLost(
                        producerSequence.session,
                        producerSequence.sequence,
                        producerSequence.lostAt));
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

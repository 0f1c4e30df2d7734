package io.weft.replication.journal;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.settings.Printable;
import io.weft.node.journal.Journal;
import java.io.IOException;

/**
 * What a leader adds and releases at one time. It is part of the replicas' log, and so of their
 * format. Not thread-safe.
 *
 * <pre>
 * the first id that it gives out (8), then any of:
 *   an entry:   holds (4) | length (4) | bytes
 *   a release:  0 (4)     | id (8)
 * </pre>
 *
 * <p>Ids only rise, so a journal can tell which changes it has. Applying one again does nothing,
 * and no record is needed of how far a journal has come.
 */
public final class Change {
  private static final int RELEASE = 0;
  private static final int SMALL = 16 << 10;
  private static final int LARGEST_KEPT = 4 << 20;

  /** Each replica must be able to put it in one batch of its journal. */
  private static final int LARGEST = 1 << 30;

  private Encoder out = new Encoder(SMALL);
  private long nextId;

  public Change(long firstId) {
    begin(firstId);
  }

  /** Empties it. */
  void begin(long firstId) {
    out = out.array().length > LARGEST_KEPT ? new Encoder(SMALL) : out;
    out.truncate(0);
    out.putLong(firstId);
    nextId = firstId;
  }

  long add(int holds, byte[] head, int headLength, byte[] body, int bodyLength) {
    if ((long) out.size() + headLength + bodyLength > LARGEST) {
      throw new IllegalStateException(
          "More than " + Printable.size(LARGEST) + " would wait for the replicas at once.");
    }
    out.putInt(holds).putInt(headLength + bodyLength);
    out.putRaw(head, 0, headLength).putRaw(body, 0, bodyLength);
    nextId += holds;
    return nextId - holds;
  }

  void release(long id) {
    out.putInt(RELEASE).putLong(id);
  }

  long nextId() {
    return nextId;
  }

  boolean isEmpty() {
    return out.size() == Long.BYTES;
  }

  public byte[] bytes() {
    return out.array();
  }

  public int size() {
    return out.size();
  }

  /** Makes a change in a journal, as far as that lacks it. */
  static void apply(Decoder change, Journal journal) throws IOException {
    long firstId = change.getLong();
    if (firstId > journal.nextId()) {
      throw new IOException(
          "This replica's journal lacks the entries %d to %d, so it is not the one that belongs with its log. Empty the data folder, and the replica will catch up."
              .formatted(journal.nextId(), firstId - 1));
    }
    boolean isNew = firstId == journal.nextId();
    while (change.remaining() > 0) {
      int holds = change.getInt();
      if (holds == RELEASE) {
        journal.release(change.getLong());
      } else {
        int length = change.getInt();
        int offset = change.skip(length);
        if (isNew) {
          journal.copy(holds, change.array(), offset, length);
        }
      }
    }
  }
}

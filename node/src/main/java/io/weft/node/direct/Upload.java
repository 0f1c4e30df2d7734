package io.weft.node.direct;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.message.Envelope;
import io.weft.core.message.UserStamp;
import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.PathRules;
import io.weft.core.protocol.PathSpan;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import org.jspecify.annotations.Nullable;

/** The records of one ring, as a client sends them to the node in parts. For the node's thread. */
final class Upload {
  private final int capacity;
  private Encoder records = new Encoder(0);

  /** Takes one record of an upload. */
  interface Visitor {
    /** The visitor gets the reference to the message. */
    void visit(long mark, StoredMessage message);
  }

  Upload(int capacity) {
    this.capacity = capacity;
  }

  /** A part at offset 0 starts anew, as after a lost link. */
  void add(int offset, byte[] part) {
    records = offset == 0 ? new Encoder(0) : records;
    if (offset != records.size() || part.length > capacity - offset) {
      throw new MalformedException("records that were not in a direct path's ring");
    }
    records.putRaw(part, 0, part.length);
  }

  /**
   * Visits the records of a span in order, and forgets them. Returns false if it had to stop at one
   * that the path could not have carried.
   *
   * @param seal what each record must have, if the client is not trusted with the messages
   */
  boolean drain(
      PathSpan span,
      PathRules rules,
      @Nullable RecordSeal seal,
      MessageHeap heap,
      Visitor visitor) {
    UserStamp stamp = UserStamp.of(rules.user());
    byte[] bytes = records.array();
    int end = span.acknowledged() == span.head() ? 0 : records.size();
    clear();
    long mark = span.acknowledged();
    for (int at = 0; end - at >= PathRing.HEADER; ) {
      int start = at + PathRing.HEADER;
      int length = Bytes.getInt(bytes, at);
      if (length < Envelope.SIZE || length > end - start) {
        return false;
      }
      byte[] message = heap.lend(length + stamp.size());
      System.arraycopy(bytes, start, message, 0, length);
      boolean isGenuine =
          seal == null
              || seal.of(mark, message, length) == Bytes.getLong(bytes, at + Integer.BYTES);
      StoredMessage admitted = isGenuine ? admit(message, length, rules, stamp, heap) : null;
      if (admitted == null) {
        return false;
      }
      visitor.visit(mark, admitted);
      mark = Mark.after(mark, 1, PathRing.HEADER + length);
      at = start + length;
    }
    return mark == span.head();
  }

  void clear() {
    records = new Encoder(0);
  }

  /**
   * Takes over a record's bytes from a lent array, or returns null if its path may not carry them.
   */
  static @Nullable StoredMessage admit(
      byte[] lent, int length, PathRules rules, UserStamp stamp, MessageHeap heap) {
    return rules.admitsUnchecked(lent, 0, length) && stamp.fits(lent, 0)
        ? heap.adopt(lent, length, stamp)
        : null;
  }
}

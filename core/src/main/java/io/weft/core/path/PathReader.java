package io.weft.core.path;

/** The consumer's end of a {@link PathRing}. For one thread at a time. */
public final class PathReader {
  private final PathRing ring;
  private final int longest;
  private final Runnable wakeWriter;

  /** The head as last loaded. It is loaded again only when the reader has reached it. */
  private long head;

  private long next;
  private long acknowledged;
  private int credit;
  private long sleeps;
  private long answeredRequest;

  /** {@code longest} is the length of the longest message that the path carries. */
  public PathReader(PathRing ring, int longest, Runnable wakeWriter) {
    this.ring = ring;
    this.longest = longest;
    this.wakeWriter = wakeWriter;
  }

  public long head() {
    return ring.head();
  }

  /** The mark before the next record. */
  public long position() {
    return next;
  }

  public boolean hasNext() {
    if (next == head) {
      head = ring.head();
    }
    return next != head;
  }

  public long nextStamp() {
    return ring.stampAt(next);
  }

  /** The length of the next message, or -1 if the producer has damaged the ring. */
  public int nextLength() {
    int length = ring.lengthAt(next, head);
    return length > longest ? -1 : length;
  }

  /** Passes the next record, and returns the mark from which to {@link #copy} it. */
  public long advance(int length) {
    long start = next;
    next = Mark.after(start, 1, PathRing.HEADER + length);
    return start;
  }

  /** Fills an array, from an offset on, with a message that has not been acknowledged. */
  public void copy(long start, byte[] into, int offset) {
    ring.copyMessage(start, into, offset, into.length - offset);
  }

  /** Lets the producer be this far ahead of the reader, unless it may still be half as far. */
  public void giveCredit(long window) {
    // With more credit than space, each acknowledgement would wake the producer for one message.
    int size = (int) Math.min(window, ring.capacity() - PathRing.HEADER - longest);
    int used = Mark.cost(next);
    if (credit - used <= size / 2) {
      credit = used + size;
      ring.setCredit(credit);
      answerRequest();
    }
  }

  /**
   * Acknowledges the records before a mark, all or none.
   *
   * @return false if the node has given this consumer up, and delivers them again
   */
  public boolean acknowledge(long mark) {
    if (!ring.moveAcknowledged(acknowledged, mark)) {
      return false;
    }
    onAcknowledged(mark);
    return true;
  }

  /** The node has acknowledged the records before a mark in this reader's place. */
  public void onAcknowledged(long mark) {
    acknowledged = mark;
    answerRequest();
  }

  private void answerRequest() {
    long request = ring.requests();
    if (request == PathRing.ALWAYS
        || (request != answeredRequest
            && ring.hasRoom(ring.head(), acknowledged, credit, longest))) {
      answeredRequest = request;
      wakeWriter.run();
    }
  }

  /** Asks to be woken for the next record. Look once more before sleeping. */
  public void arm() {
    sleeps = (sleeps + 1) | 1;
    ring.setSleeps(sleeps);
  }

  public void disarm() {
    if ((sleeps & 1) != 0) {
      ring.setSleeps(++sleeps);
    }
  }
}

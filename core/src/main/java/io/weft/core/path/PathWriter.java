package io.weft.core.path;

import java.nio.ByteBuffer;

/** The producer's end of a {@link PathRing}. For one thread at a time. */
public final class PathWriter {
  private final PathRing ring;
  private final int longest;
  private final Runnable wakeReader;
  private long head;

  /** The consumer's words as last loaded. They are loaded again only when they show no room. */
  private long acknowledged;

  private int credit;
  private long requests;
  private boolean isRequesting;
  private long wokenSleep;

  /** {@code longest} is the length of the longest message that the path carries. */
  public PathWriter(PathRing ring, int longest, Runnable wakeReader) {
    this.ring = ring;
    this.longest = longest;
    this.wakeReader = wakeReader;
  }

  /** Whether one more message may follow so many records and bytes that are yet to be published. */
  public boolean hasRoomAfter(int records, int bytes) {
    long end = Mark.after(head, records, bytes);
    if (!ring.hasRoom(end, acknowledged, credit, longest)) {
      acknowledged = ring.acknowledged();
      credit = ring.credit();
      return ring.hasRoom(end, acknowledged, credit, longest);
    }
    return true;
  }

  /** Asks to be woken once there is room. Look once more before sleeping. */
  public void requestRoom() {
    if (!isRequesting) {
      isRequesting = true;
      ring.setRequests(++requests);
    }
  }

  /** Copies bytes into the ring, so many bytes after the head, where nobody reads them yet. */
  public void put(int skipped, ByteBuffer source) {
    ring.put(head, skipped, source);
  }

  /**
   * Hands over the records that have been put.
   *
   * @return false if the node has ended the path, in which case nobody gets any of them
   */
  public boolean publish(int records, int bytes) {
    long end = Mark.after(head, records, bytes);
    if (!ring.moveHead(head, end)) {
      return false;
    }
    head = end;
    isRequesting = false;
    // A reader stores that it sleeps and then loads the head, so one of the two sees the other.
    long sleep = ring.sleeps();
    if (sleep == PathRing.ALWAYS || ((sleep & 1) != 0 && sleep != wokenSleep)) {
      wokenSleep = sleep;
      wakeReader.run();
    }
    return true;
  }
}

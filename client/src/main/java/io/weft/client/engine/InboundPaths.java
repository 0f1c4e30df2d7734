package io.weft.client.engine;

import io.weft.core.message.UserStamp;
import io.weft.core.path.Mark;
import io.weft.core.path.PathReader;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathReceipt;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Request;
import io.weft.core.transport.PathEnd;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A consumer's direct paths, one from each producer of its destination. It numbers their messages
 * on from the node's last delivery, and knows where each unacknowledged one came from. Its caller
 * holds the connection's lock.
 */
final class InboundPaths {

  private final List<PathOffer> offers;
  private final List<PathEnd> ends;
  private final UserStamp[] stamps;
  private final boolean isLinked;

  /** One for each path once they are open, and none before. */
  private PathReader[] readers = {};

  /** The heads at the last {@link #poll}. */
  private final long[] heads;

  /** A head of each path that its reader had not reached, and for how many ticks. */
  private final long[] awaited;

  private final int[] awaitedTicks;

  /** The number of the node's last delivery. */
  private long base;

  private long last;
  private long acknowledged;

  /** The path and the following mark of each unacknowledged message, by its number, in rings. */
  private int[] pathIndexes = new int[16];

  private long[] marks = new long[16];

  /** The message that {@link #next} has found. */
  private int path;

  private long start;

  InboundPaths(List<PathOffer> offers, List<PathEnd> ends) {
    this.offers = offers;
    this.ends = ends;
    stamps =
        offers.stream().map(offer -> UserStamp.of(offer.rules().user())).toArray(UserStamp[]::new);
    isLinked = offers.get(0).isLinked();
    heads = new long[ends.size()];
    awaited = new long[ends.size()];
    awaitedTicks = new int[ends.size()];
  }

  void open(long delivered) throws IOException {
    PathReader[] opened = new PathReader[ends.size()];
    for (int i = 0; i < opened.length; i++) {
      PathEnd end = ends.get(i);
      PathEnds.open(end, offers.get(i));
      opened[i] =
          new PathReader(PathEnds.ringOf(end), offers.get(i).rules().longest(), end::wakePeer);
    }
    readers = opened;
    base = delivered;
    last = delivered;
    acknowledged = delivered;
  }

  /** Whether the delivery with this number came by these paths. */
  boolean brought(long number) {
    return number > base;
  }

  /** Tells whether a message has arrived since the last call. */
  boolean poll() {
    boolean hasNew = false;
    for (int i = 0; i < readers.length; i++) {
      long head = readers[i].head();
      hasNew |= head != heads[i];
      heads[i] = head;
    }
    return hasNew;
  }

  /** Call {@link #poll} afterwards, since this may clear the doorbell of a new message. */
  boolean isAnyProducerGone() {
    return PathEnds.isAnyPeerGone(ends);
  }

  /** Shares a window among the producers. */
  void giveCredit(long window) {
    for (int i = 0; i < readers.length && window > 0; i++) {
      readers[i].giveCredit(shareOf(window));
    }
  }

  private long shareOf(long window) {
    return readers.length == 1 ? window : Math.max(1, window / readers.length);
  }

  /**
   * Takes the message that was sent first, and returns its length with its sender's stamp: 0 if
   * there is none, and -1 if its producer has damaged the ring.
   *
   * @param window the credit to keep up, or 0 to give none
   */
  int next(long window) {
    int found = isLinked ? nextInTurn() : oldest();
    // An earlier message may have come on a path that was empty when it was looked at.
    found = found >= 0 && readers.length > 1 && !isLinked ? oldest() : found;
    path = found < 0 ? path : found;
    int length = found < 0 ? 0 : readers[path].nextLength();
    if (length > 0) {
      PathReader reader = readers[path];
      start = reader.advance(length);
      remember(reader.position());
      if (window > 0) {
        reader.giveCredit(shareOf(window));
      }
      return length + stamps[path].size();
    }
    return length;
  }

  boolean hasNext() {
    return nextInTurn() >= 0;
  }

  /** The clocks of other hosts cannot order their messages, so linked paths take turns. */
  private int nextInTurn() {
    for (int i = 0, index = path; i < readers.length; i++) {
      index = index + 1 == readers.length ? 0 : index + 1;
      if (readers[index].hasNext()) {
        return index;
      }
    }
    return -1;
  }

  private int oldest() {
    int found = -1;
    for (int i = 0; i < readers.length; i++) {
      if (readers[i].hasNext()
          && (found < 0 || readers[i].nextStamp() < readers[found].nextStamp())) {
        found = i;
      }
    }
    return found;
  }

  private void remember(long mark) {
    if (last - acknowledged == marks.length) {
      // Doubled, so that each number finds its entry under the longer mask too.
      marks = twice(marks);
      pathIndexes = twice(pathIndexes);
    }
    last++;
    pathIndexes[slot(last)] = path;
    marks[slot(last)] = mark;
  }

  private static long[] twice(long[] array) {
    return LongStream.concat(Arrays.stream(array), Arrays.stream(array)).toArray();
  }

  private static int[] twice(int[] array) {
    return IntStream.concat(Arrays.stream(array), Arrays.stream(array)).toArray();
  }

  private int slot(long number) {
    return (int) number & (marks.length - 1);
  }

  /** The number of the message that {@link #next} has taken. */
  long number() {
    return last;
  }

  /** Its id, by which it is known if the node delivers it again. */
  long id() {
    return offers.get(path).idOf(Mark.records(start));
  }

  /**
   * Copies it into an array of its length, stamps it, and tells whether its producer was allowed to
   * send it.
   */
  boolean copy(byte[] message) {
    UserStamp stamp = stamps[path];
    int length = message.length - stamp.size();
    readers[path].copy(start, message, stamp.size());
    if (!offers.get(path).rules().admitsUnchecked(message, stamp.size(), length)
        || !stamp.fits(message, stamp.size())) {
      return false;
    }
    if (stamp.size() > 0) {
      stamp.copy(message, stamp.size(), length, message);
    }
    return true;
  }

  /** Its sender's connection, if it is a topic's. */
  long origin() {
    return offers.get(path).rules().origin();
  }

  /** Forgets the message that {@link #next} has taken. Only leaving may follow. */
  void reject() {
    last--;
  }

  /** Whether {@link #acknowledge} would be all or nothing, and final once it returns. */
  boolean isOneStep(long number) {
    if (isLinked) {
      return false;
    }
    for (long each = acknowledged + 1; each < number; each++) {
      if (pathIndexes[slot(each)] != pathIndexes[slot(number)]) {
        return false;
      }
    }
    return true;
  }

  /**
   * Acknowledges the messages up to a number.
   *
   * @return false if the node has given this consumer up
   */
  boolean acknowledge(long number) {
    boolean counts = true;
    while (acknowledged < number) {
      int at = slot(++acknowledged);
      if (acknowledged == number || pathIndexes[slot(acknowledged + 1)] != pathIndexes[at]) {
        counts &= readers[pathIndexes[at]].acknowledge(marks[at]);
      }
    }
    return counts;
  }

  /** Adds what the node must write to acknowledge the messages up to a number in a commit. */
  void addReceipts(int consumer, long number, List<PathReceipt> into) {
    Map<Integer, Long> latest = new TreeMap<>();
    for (long each = acknowledged + 1; each <= number; each++) {
      latest.put(pathIndexes[slot(each)], marks[slot(each)]);
    }
    latest.forEach((index, mark) -> into.add(new PathReceipt(consumer, index, mark)));
  }

  /** The node has done so. */
  void onCommitted(long number) {
    if (isLinked) {
      acknowledge(number);
    }
    while (acknowledged < number) {
      int at = slot(++acknowledged);
      readers[pathIndexes[at]].onAcknowledged(marks[at]);
    }
  }

  /** Counts a tick, and returns for how many a message has now waited in a ring. */
  int tick() {
    int longest = 0;
    for (int i = 0; i < readers.length; i++) {
      // By records, since a mark's count of bytes can wrap around within one tick.
      int ahead = Mark.recordsBetween(readers[i].position(), awaited[i]);
      int waiting = Mark.recordsBetween(readers[i].position(), readers[i].head());
      if (ahead > 0 && ahead <= waiting && awaitedTicks[i] > 0) {
        awaitedTicks[i]++;
      } else {
        awaited[i] = readers[i].head();
        awaitedTicks[i] = awaited[i] == readers[i].position() ? 0 : 1;
      }
      longest = Math.max(longest, awaitedTicks[i]);
    }
    return longest;
  }

  void setArmed(boolean isArmed) {
    for (int i = 0; i < readers.length; i++) {
      if (isArmed) {
        readers[i].arm();
      } else {
        readers[i].disarm();
      }
      ends.get(i).setArmed(isArmed);
    }
  }

  /** Lets go of the paths. What has arrived on linked ones can still be taken. */
  void close() {
    ends.forEach(PathEnd::close);
  }

  /** What the node must know to take the paths' messages over. */
  Request.ConsumerLeft report(
      int consumer, boolean keepsRest, String reason, List<PathSpan> spans) {
    List<Request.ConsumerLeft.Run> runs = new ArrayList<>();
    int count = 0;
    for (long each = acknowledged + 1; each <= last; each++) {
      count++;
      if (each == last || pathIndexes[slot(each + 1)] != pathIndexes[slot(each)]) {
        runs.add(new Request.ConsumerLeft.Run(pathIndexes[slot(each)], marks[slot(each)], count));
        count = 0;
      }
    }
    return new Request.ConsumerLeft(consumer, last, runs, keepsRest, reason, spans);
  }
}

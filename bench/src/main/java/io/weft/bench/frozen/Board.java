package io.weft.bench.frozen;

import io.weft.bench.measure.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The numbers that a trial's processes share, so that counting costs no message. */
final class Board {
  static final int SUBSCRIBERS = 4;

  /** The subscriber that is frozen, or sent away. */
  static final int LAST = SUBSCRIBERS - 1;

  /** Each subscriber has one of each; the publisher's are those of subscriber 0. */
  enum Cell {
    RECEIVED,
    MISSED,
    /** The number of the message that it expects next. */
    POSITION,
    /** 1 while it has a consumer. */
    SUBSCRIBED,
    /** 1 while it is to have none. */
    SENT_AWAY,
    /** How many subscribers, from the first, the publisher waits for; -1 ends the publisher. */
    PACERS,
    /** Brought up to date whenever the publisher looks at the subscribers. */
    PUBLISHED
  }

  private final SharedLongs cells;

  Board(Path file) throws IOException {
    cells = new SharedLongs(file, Cell.values().length * SUBSCRIBERS);
  }

  long get(Cell cell, int subscriber) {
    return cells.get(index(cell, subscriber));
  }

  void set(Cell cell, int subscriber, long value) {
    cells.set(index(cell, subscriber), value);
  }

  void add(Cell cell, int subscriber, long amount) {
    set(cell, subscriber, get(cell, subscriber) + amount);
  }

  /** The values of the first so many subscribers. */
  LongStream first(int subscribers, Cell cell) {
    return IntStream.range(0, subscribers).mapToLong(each -> get(cell, each));
  }

  @SuppressWarnings("EnumOrdinal") // All the processes run the same classes.
  private static int index(Cell cell, int subscriber) {
    return cell.ordinal() * SUBSCRIBERS + subscriber;
  }
}

package io.weft.bench.frozen;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Numbers that a trial's processes share through a mapped file, so that counting costs no message.
 * Each has one writer and a cache line to itself.
 */
final class Board {
  static final int SUBSCRIBERS = 4;

  /** The subscriber that is frozen, or sent away. */
  static final int LAST = SUBSCRIBERS - 1;

  private static final int STRIDE = 128;
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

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

  private final ByteBuffer cells;

  Board(Path file) throws IOException {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      long size = (long) Cell.values().length * SUBSCRIBERS * STRIDE;
      cells = channel.map(FileChannel.MapMode.READ_WRITE, 0, size);
    }
  }

  long get(Cell cell, int subscriber) {
    return (long) LONGS.getAcquire(cells, offset(cell, subscriber));
  }

  void set(Cell cell, int subscriber, long value) {
    LONGS.setRelease(cells, offset(cell, subscriber), value);
  }

  void add(Cell cell, int subscriber, long amount) {
    set(cell, subscriber, get(cell, subscriber) + amount);
  }

  /** The values of the first so many subscribers. */
  LongStream first(int subscribers, Cell cell) {
    return IntStream.range(0, subscribers).mapToLong(each -> get(cell, each));
  }

  @SuppressWarnings("EnumOrdinal") // All the processes run the same classes.
  private static int offset(Cell cell, int subscriber) {
    return (cell.ordinal() * SUBSCRIBERS + subscriber) * STRIDE;
  }
}

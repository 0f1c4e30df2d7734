package io.weft.node.queue;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's deliveries that have not been settled, by their rising numbers. Those in a row
 * from one chunk share a <em>run</em>, so that most cost only a bit.
 */
final class InFlight {
  /** What to do with a place that is taken out. */
  interface Action {
    void apply(Chunk chunk, int index);
  }

  private @Nullable Chunk[] chunks = new Chunk[8];

  /** The number of each run's first delivery; the others follow in the order of their places. */
  private long[] firsts = new long[8];

  private long[] places = new long[8];
  private long[] unsettled = new long[8];
  private int start;
  private int end;
  private int size;

  /** How many deliveries are unsettled. */
  int size() {
    return size;
  }

  void add(long number, Chunk chunk, int index) {
    int run = end - 1;
    if (run < start || !continues(run, number, chunk, index)) {
      if (end == firsts.length) {
        compact();
      }
      run = end++;
      chunks[run] = chunk;
      firsts[run] = number;
      places[run] = 0;
      unsettled[run] = 0;
    }
    places[run] |= 1L << index;
    unsettled[run] |= 1L << index;
    size++;
  }

  private boolean continues(int run, long number, Chunk chunk, int index) {
    return chunks[run] == chunk
        && number == firsts[run] + Long.bitCount(places[run])
        && places[run] >>> index == 0;
  }

  /** Takes out the deliveries from {@code first} to {@code last}, in order. */
  void take(long first, long last, Action action) {
    int run = start;
    if (run < end && firsts[run] < first) {
      int found = Arrays.binarySearch(firsts, start, end, first);
      run = found < 0 ? -found - 2 : found;
    }
    for (; run < end && firsts[run] <= last; run++) {
      takeFrom(run, first, last, action);
    }
    while (start < end && unsettled[start] == 0) {
      chunks[start++] = null;
    }
    while (end > start && unsettled[end - 1] == 0) {
      chunks[--end] = null;
    }
    if (start < end) {
      forgetSettledEnd(end - 1);
    }
  }

  private void takeFrom(int run, long first, long last, Action action) {
    Chunk chunk = Objects.requireNonNull(chunks[run]);
    long number = firsts[run];
    for (long rest = places[run]; rest != 0 && number <= last; rest &= rest - 1, number++) {
      long place = Long.lowestOneBit(rest);
      if (number >= first && (unsettled[run] & place) != 0) {
        unsettled[run] &= ~place;
        size--;
        action.apply(chunk, Long.numberOfTrailingZeros(place));
      }
    }
  }

  /**
   * The {@link StoredBytes} of a sender among the deliveries from {@code first} to {@code last}.
   */
  long bytesOf(long sender, long first, long last) {
    long bytes = 0;
    for (int run = start; run < end && firsts[run] <= last; run++) {
      long number = firsts[run];
      for (long rest = places[run]; rest != 0 && number <= last; rest &= rest - 1, number++) {
        if (number >= first && (unsettled[run] & Long.lowestOneBit(rest)) != 0) {
          bytes +=
              Objects.requireNonNull(chunks[run]).bytesOf(sender, Long.numberOfTrailingZeros(rest));
        }
      }
    }
    return bytes;
  }

  /**
   * Trims the settled deliveries off a run's end, since the numbers of deliveries that were given
   * back are used again.
   */
  private void forgetSettledEnd(int run) {
    places[run] &= -1L >>> Long.numberOfLeadingZeros(unsettled[run]);
  }

  /** The lowest unsettled delivery number, or {@link Long#MAX_VALUE} if there is none. */
  long oldest() {
    return start == end
        ? Long.MAX_VALUE
        : firsts[start] + Long.bitCount(places[start] & (Long.lowestOneBit(unsettled[start]) - 1));
  }

  /** Squeezes out the settled runs, and grows if that leaves less than half free. */
  private void compact() {
    int kept = 0;
    for (int run = start; run < end; run++) {
      Chunk chunk = chunks[run];
      chunks[run] = null;
      if (unsettled[run] != 0) {
        chunks[kept] = chunk;
        firsts[kept] = firsts[run];
        places[kept] = places[run];
        unsettled[kept++] = unsettled[run];
      }
    }
    start = 0;
    end = kept;
    if (kept > firsts.length / 2) {
      chunks = Arrays.copyOf(chunks, 2 * chunks.length);
      firsts = Arrays.copyOf(firsts, chunks.length);
      places = Arrays.copyOf(places, chunks.length);
      unsettled = Arrays.copyOf(unsettled, chunks.length);
    }
  }
}

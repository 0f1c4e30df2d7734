package io.weft.node.queue;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One consumer's deliveries that have not been settled, by their rising numbers. */
final class InFlight {
  /** What to do with a place that is taken out. */
  interface Action {
    void apply(Chunk chunk, int index);
  }

  private long[] numbers = new long[16];
  private @Nullable Chunk[] chunks = new Chunk[16];
  private byte[] indexes = new byte[16];
  private int start;
  private int end;
  private int count;

  void add(long number, Chunk chunk, int index) {
    if (end == numbers.length) {
      compact();
    }
    numbers[end] = number;
    chunks[end] = chunk;
    indexes[end++] = (byte) index;
    count++;
  }

  /** Takes out those from {@code first} to {@code last}, in order. */
  void take(long first, long last, Action action) {
    int at = start;
    if (at < end && numbers[at] < first) {
      int found = Arrays.binarySearch(numbers, start, end, first);
      at = found < 0 ? -found - 1 : found;
    }
    for (; at < end && numbers[at] <= last; at++) {
      Chunk chunk = chunks[at];
      if (chunk != null) {
        chunks[at] = null;
        count--;
        action.apply(chunk, indexes[at]);
      }
    }
    while (start < end && chunks[start] == null) {
      start++;
    }
    while (end > start && chunks[end - 1] == null) {
      end--;
    }
  }

  /** The lowest number, or {@link Long#MAX_VALUE}. */
  long oldest() {
    return start < end ? numbers[start] : Long.MAX_VALUE;
  }

  /** Squeezes out the holes, and grows if that leaves less than half free. */
  private void compact() {
    int kept = 0;
    for (int at = start; at < end; at++) {
      Chunk chunk = chunks[at];
      if (chunk != null) {
        chunks[at] = null;
        numbers[kept] = numbers[at];
        chunks[kept] = chunk;
        indexes[kept++] = indexes[at];
      }
    }
    start = 0;
    end = kept;
    if (count > numbers.length / 2) {
      numbers = Arrays.copyOf(numbers, 2 * numbers.length);
      chunks = Arrays.copyOf(chunks, numbers.length);
      indexes = Arrays.copyOf(indexes, numbers.length);
    }
  }
}

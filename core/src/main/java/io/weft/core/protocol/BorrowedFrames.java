package io.weft.core.protocol;

import io.weft.core.codec.Encoder;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Whole frames that wait for a link where their owner has encoded them, so that they need not be
 * copied into a {@link FrameWriter}. Not thread-safe.
 */
final class BorrowedFrames {
  /** Each run is an offer of its own, so a shorter one is better copied together with the next. */
  private static final int SHORTEST_RUN = 8 * 1024;

  /**
   * The position and limit of each buffer bound its run. A buffer that is not here has none
   * remaining.
   */
  private final ArrayDeque<ByteBuffer> runs = new ArrayDeque<>(1);

  private int size;

  int size() {
    return size;
  }

  /** Adds frames, unless that would take a second run of one buffer, or the runs are short. */
  boolean tryAdd(ByteBuffer buffer, int from, int to) {
    ByteBuffer last = runs.peekLast();
    if (isSame(last, buffer) && buffer.limit() == from) {
      buffer.limit(to);
    } else if (buffer.hasRemaining() || size < SHORTEST_RUN * (runs.size() - 1)) {
      return false;
    } else {
      runs.add(buffer.limit(to).position(from));
    }
    size += to - from;
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // Buffers with the same bytes are equal.
  private static boolean isSame(@Nullable ByteBuffer one, ByteBuffer other) {
    return one == other;
  }

  /** Returns how many bytes the link took. */
  int flush(Link link) throws IOException {
    int taken = 0;
    for (ByteBuffer run = runs.peek(); run != null; run = runs.peek()) {
      int step = link.offer(run);
      size -= step;
      taken += step;
      if (!run.hasRemaining()) {
        runs.remove();
      } else if (step == 0) {
        break;
      }
    }
    return taken;
  }

  void moveTo(Encoder out) {
    int offset = out.reserve(size);
    for (ByteBuffer run = runs.poll(); run != null; run = runs.poll()) {
      int length = run.remaining();
      run.get(out.array(), offset, length);
      offset += length;
    }
    size = 0;
  }

  void clear() {
    runs.forEach(run -> run.limit(0));
    runs.clear();
    size = 0;
  }
}

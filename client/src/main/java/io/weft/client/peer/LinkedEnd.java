package io.weft.client.peer;

import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.PathSpan;
import io.weft.core.ring.Ring;
import io.weft.core.transport.PathEnd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One end of a linked path. Any failure of its links, or of the peer, counts as the peer's end. */
public abstract sealed class LinkedEnd implements PathEnd permits PathSender, PathMirror {
  /** The most bytes that move between a ring and a link in one step. */
  static final int STEP = 32 * 1024;

  final PathRing ring;
  final Ring records;
  final int longest;
  private byte[] message = new byte[0];
  private boolean hasFailed;

  /** Work on the links. */
  interface Step {
    void run() throws IOException;
  }

  private final Step pump = this::pump;

  LinkedEnd(PathRing ring, int longest) {
    this.ring = ring;
    this.longest = longest;
    records = ring.records();
  }

  /** Takes in what has arrived, and sends what is due. */
  abstract void pump() throws IOException;

  /** Housekeeping, twice a second. */
  public abstract void tick();

  final void attempt(Step step) {
    try {
      if (!hasFailed) {
        step.run();
      }
    } catch (IOException e) {
      hasFailed = true;
    }
  }

  /** Leaves the links alone from now on. */
  final void stop() {
    hasFailed = true;
  }

  final long seal(RecordSeal seal, long mark, int length) {
    message = message.length < length ? new byte[longest] : message;
    ring.copyMessage(mark, message, length);
    return seal.of(mark, message, length);
  }

  /** The records that are not known to be acknowledged. It also works after {@link #close}. */
  public final PathSpan span() {
    return new PathSpan(ring.acknowledged(), ring.head());
  }

  /** Copies the records of the {@link #span}, in parts that each fit a small frame. */
  public final List<byte[]> copySpan() {
    PathSpan span = span();
    int length = Mark.bytesBetween(span.acknowledged(), span.head());
    List<byte[]> parts = new ArrayList<>();
    for (int offset = 0; offset < length; offset += STEP) {
      byte[] part = new byte[Math.min(STEP, length - offset)];
      records.read((long) Mark.position(span.acknowledged()) + offset, part, 0, part.length);
      parts.add(part);
    }
    return parts;
  }

  @Override
  public final ByteBuffer ring() {
    return ring.ringMemory();
  }

  @Override
  public final ByteBuffer receipts() {
    return ring.receiptsMemory();
  }

  @Override
  public final void open() {}

  @Override
  public final boolean isPeerGone() {
    attempt(pump);
    return hasFailed;
  }
}

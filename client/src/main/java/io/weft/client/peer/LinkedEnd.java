package io.weft.client.peer;

import io.weft.core.path.Mark;
import io.weft.core.path.PathRing;
import io.weft.core.path.RecordSeal;
import io.weft.core.protocol.PathSpan;
import io.weft.core.ring.Ring;
import io.weft.core.transport.PathEnd;
import java.io.IOException;
import java.nio.ByteBuffer;

/** One end of a linked path. Any failure of its links, or of the peer, counts as the peer's end. */
public abstract sealed class LinkedEnd implements PathEnd permits PathSender, PathMirror {
  /** The most bytes that move between a ring and a link in one step. */
  static final int CHUNK_BYTES = 32 * 1024;

  final PathRing ring;
  final Ring records;
  final int longest;
  private byte[] message = new byte[0];

  /** Whether a link has failed, or this end has been closed. */
  private boolean isStopped;

  /** Work on the links. */
  interface Step {
    void run() throws IOException;
  }

  /** Takes a part of a span, which starts {@code offset} bytes into it. */
  public interface PartConsumer {
    void accept(int offset, byte[] part);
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
      if (!isStopped) {
        step.run();
      }
    } catch (IOException e) {
      isStopped = true;
    }
  }

  /** Leaves the links alone from now on. */
  final void stop() {
    isStopped = true;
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
  public final void copySpan(PartConsumer to) {
    PathSpan span = span();
    int length = Mark.bytesBetween(span.acknowledged(), span.head());

    for (int offset = 0; offset < length; offset += CHUNK_BYTES) {
      byte[] part = new byte[Math.min(CHUNK_BYTES, length - offset)];
      records.read((long) Mark.position(span.acknowledged()) + offset, part, 0, part.length);
      to.accept(offset, part);
    }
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
    return isStopped;
  }
}

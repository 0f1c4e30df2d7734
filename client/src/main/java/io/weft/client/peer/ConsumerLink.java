package io.weft.client.peer;

import io.weft.core.codec.Bytes;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A producer's link to one consumer. It carries the ring's bytes, or only the ring's heads if the
 * consumer reads the ring itself, and brings back each {@link Receipt}.
 */
final class ConsumerLink {
  final Link link;

  /** The latest receipt, which is not to be trusted. */
  long acknowledged;

  int credit;
  boolean hearsNotices;

  private final ByteBuffer in = ByteBuffer.allocate(64 * Receipt.SIZE);
  private final ByteBuffer out;
  private final boolean carriesBytes;

  /** The position in the ring up to which the consumer is to be told, and has been. */
  private long wanted;

  private long told;

  ConsumerLink(Link link, boolean carriesBytes) {
    this.link = link;
    this.carriesBytes = carriesBytes;
    out = ByteBuffer.allocate(carriesBytes ? LinkedEnd.CHUNK_BYTES : Long.BYTES).limit(0);
  }

  /** Tells whether a receipt has come. */
  boolean receive() throws IOException {
    link.poll(in);
    int end = in.position() - in.position() % Receipt.SIZE;
    if (end > 0) {
      int last = end - Receipt.SIZE;
      acknowledged = Bytes.getLong(in.array(), last + Receipt.ACKNOWLEDGED);
      credit = Bytes.getInt(in.array(), last + Receipt.CREDIT);
      hearsNotices = Bytes.getInt(in.array(), last + Receipt.HEARS_NOTICES) == 1;
      in.flip().position(end).compact();
    }
    return end > 0;
  }

  void tellUpTo(long position) {
    wanted = position;
  }

  /** Sends as much as the link has credit for. */
  void send(Ring records) throws IOException {
    while (isBlocked()) {
      if (!out.hasRemaining()) {
        fill(records);
      }
      if (link.offer(out) == 0) {
        return;
      }
    }
  }

  private void fill(Ring records) {
    if (carriesBytes) {
      int length = (int) Math.min(out.capacity(), wanted - told);
      records.read(told, out.array(), 0, length);
      out.clear().limit(length);
      told += length;
    } else {
      Bytes.putLong(out.clear().array(), 0, wanted);
      told = wanted;
    }
  }

  boolean isBlocked() {
    return out.hasRemaining() || told < wanted;
  }
}

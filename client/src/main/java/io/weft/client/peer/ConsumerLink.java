package io.weft.client.peer;

import io.weft.core.codec.Bytes;
import io.weft.core.protocol.NoticeFrame;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A producer's link to one consumer. It carries the ring's bytes, or a {@link PathNotice} for each
 * head if the consumer reads the ring itself, and brings back each {@link Receipt}.
 */
final class ConsumerLink {
  final Link link;

  /** The latest receipt, which is not to be trusted. */
  long acknowledged;

  int credit;
  boolean hearsNotices;

  private final ByteBuffer in = ByteBuffer.allocate(64 * Receipt.SIZE);
  private final Ring records;

  private final ByteBuffer data;
  private final ByteBuffer scratch = ByteBuffer.allocate(PathNotice.LARGEST).limit(0);

  /**
   * What is being sent: a part of the ring's own data, or else a notice or a few bytes in the
   * scratch buffer.
   */
  private ByteBuffer out = scratch;

  private final boolean carriesBytes;
  private byte @Nullable [] untoldKey;

  /** The position in the ring up to which the consumer is to be told, and has been. */
  private long wanted;

  private long told;

  /** With {@code notices}, the consumer reads the ring itself. */
  ConsumerLink(Link link, Ring records, @Nullable HeadNotices notices) {
    this.link = link;
    this.records = records;
    carriesBytes = notices == null;
    untoldKey = notices == null ? null : notices.key();
    data = records.data();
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
  void send() throws IOException {
    while (isBlocked()) {
      if (!out.hasRemaining()) {
        fill();
      }
      if (link.offer(out) == 0) {
        return;
      }
    }
  }

  private void fill() {
    long untold = wanted - told;
    if (carriesBytes) {
      out = records.frame(data, told, untold);
      if (out.remaining() < untold && untold <= scratch.capacity()) {
        // A small message stays one send where the ring wraps.
        records.read(told, scratch.array(), 0, (int) untold);
        out = scratch.clear().limit((int) untold);
      }
      told += out.remaining();
    } else if (untoldKey != null) {
      PathNotice.begin(scratch, PathNotice.KEY, untoldKey.length);
      scratch.put(PathNotice.HEADER, untoldKey);
      untoldKey = null;
    } else {
      int length =
          !hearsNotices && untold <= Math.min(NoticeFrame.MOST_BYTES, records.capacity() / 2)
              ? (int) untold
              : 0;
      PathNotice.begin(scratch, wanted, length);
      records.read(told, scratch.array(), PathNotice.HEADER, length);
      told = wanted;
    }
  }

  boolean isBlocked() {
    return out.hasRemaining() || told < wanted;
  }
}

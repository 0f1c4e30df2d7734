package io.weft.fallback.memfd;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The descriptor of one end of a path in memfds.
 *
 * @param toJoin the consumer's ticket for the receipts, or the producer's for the ring, the
 *     receipts and its doorbell
 * @param toOpen the consumer's ticket for the ring and its doorbell; empty for the producer
 */
@SuppressWarnings("ArrayRecordComponent") // Tickets are never compared.
record PathTickets(byte[] toJoin, byte[] toOpen) {
  /** No file's name starts with a zero byte. */
  private static final int TAG = 0;

  static boolean isTagged(byte[] descriptor) {
    return descriptor.length > 0 && descriptor[0] == TAG;
  }

  byte[] encode() {
    return new Encoder(256).putInt(TAG).putBytes(toJoin).putBytes(toOpen).toArray();
  }

  static PathTickets decode(byte[] descriptor) throws IOException {
    try {
      Decoder in = new Decoder(descriptor);
      if (in.getInt() != TAG) {
        throw new MalformedException("another kind of path");
      }
      return new PathTickets(present(in.getBytes()), present(in.getBytes()));
    } catch (MalformedException e) {
      throw new IOException("the node's tickets for a direct path are malformed", e);
    }
  }

  private static byte[] present(byte @Nullable [] ticket) {
    if (ticket == null) {
      throw new MalformedException("a missing ticket");
    }
    return ticket;
  }
}

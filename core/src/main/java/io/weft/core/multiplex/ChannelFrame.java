package io.weft.core.multiplex;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The kinds of frame on a shared link. A frame's header is one big-endian long:
 *
 * <pre>
 * bits 63-32  the channel, which the client numbers from 0 and never reuses
 * bits 31-24  the kind's ordinal
 * bits 23-0   a value, whose meaning depends on the kind
 * </pre>
 */
enum ChannelFrame {
  /** So many of the channel's bytes follow. */
  DATA,
  /** The same, from a sender that now has no credit left. */
  LAST_DATA,
  /** The receiver may send so many more bytes. */
  CREDIT,
  /** An idle sender gives back so much credit. */
  UNUSED_CREDIT,
  /** The client asks for a channel to this partition. The hello has opened channel 0. */
  OPEN,
  /** The node has passed the channel to its partition. */
  ACCEPT,
  /** The sender has closed the channel, or refuses to open it. */
  CLOSE;

  static final int HEADER_BYTES = Long.BYTES;

  private static final ChannelFrame[] ALL = values();
  private static final int VALUE_BITS = 24;

  long header(int channel, int value) {
    return ((long) channel << Integer.SIZE) | ((long) ordinal() << VALUE_BITS) | value;
  }

  /** A whole frame that has no bytes after its header. */
  ByteBuffer alone(int channel, int value) {
    return ByteBuffer.allocate(HEADER_BYTES).putLong(header(channel, value)).flip();
  }

  static ChannelFrame kindOf(long header) throws IOException {
    int ordinal = (int) header >>> VALUE_BITS;
    if (ordinal >= ALL.length) {
      throw new IOException("the other end sent a channel frame of the unknown kind " + ordinal);
    }
    return ALL[ordinal];
  }

  static int channelOf(long header) {
    return (int) (header >> Integer.SIZE);
  }

  static int valueOf(long header) {
    return (int) header & ((1 << VALUE_BITS) - 1);
  }
}

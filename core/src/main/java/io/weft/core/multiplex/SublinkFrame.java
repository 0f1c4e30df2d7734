package io.weft.core.multiplex;

import java.io.IOException;

/**
 * The kinds of frame on a shared link. A frame's header is one big-endian long:
 *
 * <pre>
 * bits 63-32  the sublink, which the client numbers from 0 and never reuses
 * bits 31-24  the kind's ordinal
 * bits 23-0   a value, whose meaning depends on the kind
 * </pre>
 */
enum SublinkFrame {
  /** So many of the sublink's bytes follow. */
  DATA,
  /** The same, from a sender that now has no credit left. */
  LAST_DATA,
  /** The end that gets this frame may send so many more bytes. */
  CREDIT,
  /** An idle sender gives back so much credit. */
  UNUSED_CREDIT,
  /** The client asks for a sublink to this partition. The hello has opened sublink 0. */
  OPEN,
  /** The node has passed the sublink to its partition. */
  ACCEPT,
  /** The sender has closed the sublink, or refuses to open it. */
  CLOSE;

  static final int HEADER_BYTES = Long.BYTES;

  private static final SublinkFrame[] ALL = values();
  private static final int VALUE_BITS = 24;

  @SuppressWarnings("EnumOrdinal") // It is the kind's code on the wire.
  long header(int sublink, int value) {
    return ((long) sublink << Integer.SIZE) | ((long) ordinal() << VALUE_BITS) | value;
  }

  static SublinkFrame kindOf(long header) throws IOException {
    int ordinal = (int) header >>> VALUE_BITS;
    if (ordinal >= ALL.length) {
      throw new IOException("the other end sent a sublink frame of the unknown kind " + ordinal);
    }
    return ALL[ordinal];
  }

  static int sublinkOf(long header) {
    return (int) (header >> Integer.SIZE);
  }

  static int valueOf(long header) {
    return (int) header & ((1 << VALUE_BITS) - 1);
  }
}

package io.weft.rdma.link;

/**
 * The header of each send on a link. It is not in immediate data, which iWARP lacks.
 *
 * <pre>
 * 0  short  the receive buffers that the send grants; the top bit says that they are large ones
 * 2  short  its kind
 * </pre>
 */
final class SendHeader {
  static final int SIZE = Integer.BYTES;

  /** The stream's next bytes follow, or none in a credit update. */
  static final int BYTES = 0;

  /** A {@link RendezvousRequest} of the stream's next bytes follows. */
  static final int RENDEZVOUS = 1;

  /**
   * The oldest rendezvous has been read, so its buffer is free. {@link Credits} counts this as data
   * that is consumed at once.
   */
  static final int RETURN = 2;

  /**
   * A {@link #RETURN} from a peer that is short of buffers, and asks for ordinary sends for a
   * while.
   */
  static final int RETURN_AND_PAUSE = 3;

  private static final int LARGE = 0x8000;

  private SendHeader() {}

  static int of(int kind, int grant, boolean isLarge) {
    return (kind << Short.SIZE) | grant | (isLarge ? LARGE : 0);
  }

  static int kind(int header) {
    return header >>> Short.SIZE;
  }

  static int grant(int header) {
    return header & (LARGE - 1);
  }

  static boolean grantsLarge(int header) {
    return (header & LARGE) != 0;
  }
}

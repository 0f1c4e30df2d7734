package io.weft.rdma.link;

/**
 * Credit-based flow control for one end of a link: counts the receive buffers at both ends. Not
 * thread-safe.
 *
 * <p>Every send takes one of the peer's buffers and grants all of ours that have been freed. The
 * last two credits are kept for credit updates, which carry no data: without them, two ends that
 * both run dry could never tell each other about the buffers they have freed. An update always
 * grants at least two buffers and takes one, so updates cannot answer each other for ever.
 */
final class Credits {
  static final int RESERVED = 2;

  private final int buffers;
  private int available;

  /**
   * A bit for each available credit, the next one's lowest, which is set if its buffer is a large
   * one.
   */
  private int large;

  private int peerAvailable;
  private int freed;
  private boolean freedData;

  /** Both ends start with this many buffers posted; from five to 31. */
  Credits(int buffers) {
    this.buffers = buffers;
    available = buffers;
    peerAvailable = buffers;
  }

  boolean allowsData() {
    return available > RESERVED;
  }

  /** Whether the next send lands in one of a busy link's large buffers. */
  boolean isNextLarge() {
    return (large & 1) != 0;
  }

  boolean isUpdateDue() {
    return available > 0
        && ((freedData && freed >= buffers / 2) || (peerAvailable == 0 && freed >= RESERVED));
  }

  /** Spends one credit on a send, and returns the grant that the send must carry. */
  int spend() {
    int grant = freed;
    available--;
    large >>>= 1;
    peerAvailable += grant;
    freed = 0;
    freedData = false;
    return grant;
  }

  /** Notes a send from the peer; false if the peer has broken the rules. */
  boolean receive(int grant, boolean isLarge) {
    if (peerAvailable == 0 || grant < 0 || grant > buffers - available) {
      return false;
    }
    peerAvailable--;
    large |= isLarge ? ((1 << grant) - 1) << available : 0;
    available += grant;
    return true;
  }

  /** Notes a buffer that will be posted again before the next send. */
  void free(boolean heldData) {
    freed++;
    freedData |= heldData;
  }

  @Override
  public String toString() {
    return "%d available, %d at the peer, %d freed%s"
        .formatted(available, peerAvailable, freed, freedData ? " with data" : "");
  }
}

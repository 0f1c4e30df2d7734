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
  private int peerAvailable;
  private int freed;
  private boolean freedData;

  /** Both ends start with this many buffers posted; at least five. */
  Credits(int buffers) {
    this.buffers = buffers;
    available = buffers;
    peerAvailable = buffers;
  }

  boolean allowsData() {
    return available > RESERVED;
  }

  boolean isUpdateDue() {
    return available > 0
        && ((freedData && freed >= buffers / 2) || (peerAvailable == 0 && freed >= RESERVED));
  }

  /** Spends one credit on a send, and returns the grant that the send must carry. */
  int spend() {
    int grant = freed;
    available--;
    peerAvailable += grant;
    freed = 0;
    freedData = false;
    return grant;
  }

  /** Notes a send from the peer; false if the peer has broken the rules. */
  boolean receive(int grant) {
    if (peerAvailable == 0 || grant < 0 || grant > buffers - available) {
      return false;
    }
    peerAvailable--;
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

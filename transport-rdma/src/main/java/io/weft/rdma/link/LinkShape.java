package io.weft.rdma.link;

/** The sizes that both ends of a link count on. The client's connect says which it knows. */
enum LinkShape {
  /** Where an end is of a release whose receive buffers never grow. */
  FIXED(ReceiveBuffers.LARGE_SLOT, 2),

  /** Four fragments of 256 KiB cover a request's way out and back at 100 Gb/s many times over. */
  GROWING(2 * 1024, 4);

  /** The size of an idle link's receive buffers. */
  final int slotSize;

  /** The most rendezvous requests that an end may have open. */
  final int mostRendezvous;

  LinkShape(int slotSize, int mostRendezvous) {
    this.slotSize = slotSize;
    this.mostRendezvous = mostRendezvous;
  }
}

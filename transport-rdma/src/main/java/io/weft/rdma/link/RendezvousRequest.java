package io.weft.rdma.link;

import io.weft.rdma.cm.SharedDomain;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Describes a run of the stream's bytes that waits in the sender's memory, for the receiver to
 * fetch by RDMA Read.
 *
 * <pre>
 * 0   long  the address
 * 8   int   the remote key
 * 12  int   the length, at most that of a pooled buffer
 * </pre>
 */
record RendezvousRequest(long address, int key, int length) {
  static final int SIZE = 16;

  ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(SIZE).order(ByteOrder.LITTLE_ENDIAN);
    return out.putLong(address).putInt(key).putInt(length).flip();
  }

  /**
   * Decodes a request and checks its length. The peer's device checks the address and the key, and
   * a wrong one ends the link.
   */
  static RendezvousRequest decode(ByteBuffer payload) throws IOException {
    if (payload.remaining() != SIZE) {
      throw new IOException(
          "the RDMA peer has described a rendezvous in other than " + SIZE + " bytes");
    }
    payload.order(ByteOrder.LITTLE_ENDIAN);
    RendezvousRequest rendezvous =
        new RendezvousRequest(payload.getLong(), payload.getInt(), payload.getInt());
    if (rendezvous.length < 1 || rendezvous.length > SharedDomain.FRAGMENT_SIZE) {
      throw new IOException(
          "the RDMA peer has sent a rendezvous request of " + rendezvous.length + " bytes");
    }
    return rendezvous;
  }
}

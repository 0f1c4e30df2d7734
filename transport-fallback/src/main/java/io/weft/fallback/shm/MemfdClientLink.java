package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.ControlSocket;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.fallback.memfd.Memfd;
import io.weft.fallback.memfd.MemfdPathEnd;
import io.weft.fallback.memfd.MemfdTicket;
import io.weft.fallback.memory.MemoryLink;
import io.weft.fallback.memory.MemoryView;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** The client's end of a link in two memfds. A ring's descriptor is a ticket for its memfd. */
final class MemfdClientLink extends MemoryLink implements ClientLink {
  /** After this wait for a ring, its topic is fetched over the link. */
  private static final long VIEW_MILLIS = 5000;

  MemfdClientLink(Region own, Region peers, SocketChannel socket) {
    super(own, peers, new ShmLink.SocketDoorbell(new ControlSocket(socket)));
  }

  @Override
  public String scheme() {
    return ShmTransport.SCHEME;
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    Region region;
    try (Memfd ring = MemfdTicket.redeem(descriptor, 1, Deadline.afterMillis(VIEW_MILLIS)).get(0)) {
      region = ring.mapToRead();
    }
    try {
      return new MemoryView(new Ring(0, region));
    } catch (IllegalArgumentException e) {
      region.release();
      throw new IOException("the memory that the node handed over is not a ring", e);
    }
  }

  @Override
  public PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
    return MemfdPathEnd.join(descriptor, role, bell());
  }
}

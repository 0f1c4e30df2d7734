package io.weft.rdma.link;

import io.weft.core.ring.Ring;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.RingShare;
import io.weft.rdma.feed.ExposedRings;
import io.weft.rdma.feed.RingExporter;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** The node's end of a link. */
final class RdmaNodeLink extends RdmaLink implements NodeLink {
  private final RingExporter rings;
  private final ExposedRings exposed;
  private final Introducer introducer;

  RdmaNodeLink(
      RcStream wire,
      SocketChannel socket,
      RingExporter rings,
      ExposedRings exposed,
      Introducer introducer) {
    super(wire, socket);
    this.rings = rings;
    this.exposed = exposed;
    this.introducer = introducer;
  }

  @Override
  public Introducer introducer() {
    return introducer;
  }

  @Override
  public RingShare share(Ring ring) throws IOException {
    wire.checkOpen();
    return rings.share(ring, exposed);
  }
}

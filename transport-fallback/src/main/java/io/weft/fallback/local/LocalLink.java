package io.weft.fallback.local;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.fallback.memfd.MemfdPathEnd;
import io.weft.fallback.memory.Doorbell;
import io.weft.fallback.memory.MemoryLink;
import io.weft.fallback.memory.MemoryView;
import io.weft.fallback.shm.FilePathEnd;
import java.io.IOException;

/** Either end of a link within one JVM. A view is the node's ring itself. */
final class LocalLink extends MemoryLink implements ClientLink, NodeLink {
  private final LocalRings rings;

  LocalLink(Region region, End end, Doorbell doorbell, LocalRings rings) {
    super(region, end, doorbell);
    this.rings = rings;
  }

  @Override
  public String scheme() {
    return "vm";
  }

  @Override
  public RingShare share(Ring ring) throws IOException {
    long ticket = rings.newTicket();
    byte[] descriptor = new Encoder(Long.BYTES).putLong(ticket).toArray();
    RingShare share = newShare(ring, descriptor, () -> rings.remove(ticket));
    rings.add(ticket, ring);
    return share;
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    Ring ring = descriptor.length == Long.BYTES ? rings.retain(Bytes.getLong(descriptor, 0)) : null;
    if (ring == null) {
      throw new IOException("the node does not share that ring");
    }
    return new MemoryView(ring);
  }

  @Override
  public PathSource pathSource() {
    return LocalPath.SOURCE;
  }

  @Override
  public PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
    if (LocalPath.describes(descriptor)) {
      return LocalPath.join(descriptor, role, bell());
    }
    return MemfdPathEnd.describes(descriptor)
        ? MemfdPathEnd.join(descriptor, role, bell())
        : FilePathEnd.join(descriptor, null, role, bell());
  }
}

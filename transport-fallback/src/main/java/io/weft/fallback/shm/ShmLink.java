package io.weft.fallback.shm;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.settings.Printable;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.ControlSocket;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PathEnd;
import io.weft.core.transport.PathSource;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Bell;
import io.weft.fallback.memfd.MemfdPathEnd;
import io.weft.fallback.memory.Doorbell;
import io.weft.fallback.memory.MemoryLink;
import io.weft.fallback.memory.MemoryView;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Either end of a link in a mapped file, with the hello's socket as its doorbell. A ring's
 * descriptor is the name of its file, which lies beside the link's.
 */
final class ShmLink extends MemoryLink implements ClientLink, NodeLink {
  private final Path file;
  private final @Nullable PathSource pathSource;

  /** Only the node's end has a {@code pathSource}. */
  ShmLink(LinkFile file, End end, SocketChannel socket, @Nullable PathSource pathSource) {
    super(file.region(), end, new SocketDoorbell(new ControlSocket(socket)));
    this.file = file.path();
    this.pathSource = pathSource;
  }

  @Override
  public String scheme() {
    return ShmTransport.SCHEME;
  }

  @Override
  public @Nullable RingShare share(Ring ring) throws IOException {
    Path ringFile = ring.region().file();
    if (ringFile == null || !Objects.equals(ringFile.getParent(), file.getParent())) {
      return null;
    }
    String name = String.valueOf(ringFile.getFileName());
    return newShare(ring, name.getBytes(StandardCharsets.US_ASCII), () -> {});
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    String name = new String(descriptor, StandardCharsets.US_ASCII);
    if (!FileKind.RING.isFileName(name)) {
      throw new IOException("the node named " + Printable.quote(name) + ", which is not a ring");
    }
    Region region =
        Mapper.map(
            FileKind.RING, file.resolveSibling(name), FileChannel.MapMode.READ_ONLY, () -> {});
    try {
      return new MemoryView(new Ring(0, region));
    } catch (IllegalArgumentException e) {
      region.release();
      throw new IOException("the node's file " + name + " is not a ring", e);
    }
  }

  @Override
  public @Nullable PathSource pathSource() {
    return pathSource;
  }

  @Override
  public PathEnd joinPath(byte[] descriptor, PathEnd.Role role) throws IOException {
    return MemfdPathEnd.describes(descriptor)
        ? MemfdPathEnd.join(descriptor, role, bell())
        : FilePathEnd.join(descriptor, Objects.requireNonNull(file.getParent()), role, bell());
  }

  record SocketDoorbell(ControlSocket controlSocket) implements Doorbell {
    @Override
    public void attach(Bell bell) throws IOException {
      controlSocket.attach(bell);
    }

    @Override
    public void ring() {
      controlSocket.ring();
    }

    @Override
    public boolean isPeerGone() {
      return controlSocket.isPeerGone();
    }

    @Override
    public void close() {
      controlSocket.close();
    }
  }
}

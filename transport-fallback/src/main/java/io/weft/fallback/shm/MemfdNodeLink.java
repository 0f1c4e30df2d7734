package io.weft.fallback.shm;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.ControlSocket;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PathSource;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Quietly;
import io.weft.fallback.memfd.MemfdPaths;
import io.weft.fallback.memfd.MemfdServer;
import io.weft.fallback.memory.MemoryLink;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.Objects;

/** The node's end of a link in two memfds. It shares a ring as its user's {@link RingCopy}. */
final class MemfdNodeLink extends MemoryLink implements NodeLink {
  private final UserAccount account;
  private final MemfdServer server;
  private final RingCopies copies;

  MemfdNodeLink(
      Region own,
      Region peers,
      SocketChannel socket,
      UserAccount account,
      MemfdServer server,
      RingCopies copies) {
    super(own, peers, new ShmLink.SocketDoorbell(new ControlSocket(socket)));
    this.account = account;
    this.server = server;
    this.copies = copies;
  }

  @Override
  public String scheme() {
    return ShmTransport.SCHEME;
  }

  @Override
  public RingShare share(Ring ring) throws IOException {
    RingCopy copy = copies.acquire(ring, account);
    MemfdServer.Grant grant = null;
    try {
      grant = server.grant(copy.memfd());
      return new CopyShare(newShare(ring, grant.ticket(), ending(grant, ring)), copy);
    } catch (IOException | RuntimeException e) {
      Quietly.close(grant);
      copies.release(ring, account);
      throw e;
    }
  }

  @Override
  public PathSource pathSource() {
    return new MemfdPaths(server);
  }

  private Runnable ending(MemfdServer.Grant grant, Ring ring) {
    return () -> {
      grant.close();
      copies.release(ring, account);
    };
  }

  /** Brings the copy up to date before each notice. */
  private static final class CopyShare implements RingShare, Announcer {
    private final RingShare share;
    private final Announcer doorbell;
    private final RingCopy copy;

    CopyShare(RingShare share, RingCopy copy) {
      this.share = share;
      this.copy = copy;
      doorbell = Objects.requireNonNull(share.announcer());
    }

    @Override
    public byte[] descriptor() {
      return share.descriptor();
    }

    @Override
    public Announcer announcer() {
      // No notice will follow for what was published while the share was being made.
      copy.catchUp();
      return this;
    }

    @Override
    public void announce(long head) {
      copy.catchUp();
      doorbell.announce(head);
    }

    @Override
    public boolean isLossy() {
      return false;
    }

    @Override
    public void close() {
      share.close();
    }
  }
}

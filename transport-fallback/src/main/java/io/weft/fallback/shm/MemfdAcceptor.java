package io.weft.fallback.shm;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Region;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.wait.Quietly;
import io.weft.fallback.memfd.Memfd;
import io.weft.fallback.memfd.MemfdServer;
import io.weft.fallback.memory.MemoryLink;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;

/** A node's side of {@link MemfdTransport}: it makes two memfds for each link, one for each end. */
final class MemfdAcceptor implements Acceptor {
  private final MemfdServer server;
  private final RingCopies copies;

  MemfdAcceptor(MemfdServer server, RingCopies copies) {
    this.server = server;
    this.copies = copies;
  }

  @Override
  public PendingLink prepareLink(SocketChannel socket, UserAccount account) throws IOException {
    try {
      return new OfferedHalves(socket, account);
    } catch (IOException e) {
      LogOnce.inform(
          System.getLogger("io.weft.shm"),
          "A client of another user or container gets no shared memory: " + Printable.reason(e));
      throw e;
    }
  }

  @Override
  public void close() {
    server.close();
  }

  private final class OfferedHalves implements PendingLink {
    /** What must be closed when the hello ends, newest first. */
    private final Deque<AutoCloseable> held = new ArrayDeque<>();

    private final SocketChannel socket;
    private final UserAccount account;
    private final Memfd clientsHalf;
    private final Region own;
    private final Region peers;
    private final MemfdServer.Grant grant;

    OfferedHalves(SocketChannel socket, UserAccount account) throws IOException {
      this.socket = socket;
      this.account = account;
      try {
        Memfd nodesHalf = hold(Memfd.create("weft-link-node", MemoryLink.HALF_SIZE));
        own = nodesHalf.mapToWrite();
        held.push(own::release);
        nodesHalf.seal();
        clientsHalf = hold(Memfd.create("weft-link-client", MemoryLink.HALF_SIZE));
        peers = clientsHalf.mapToRead();
        held.push(peers::release);
        grant = hold(server.grant(clientsHalf, nodesHalf));
      } catch (IOException | RuntimeException e) {
        cancel();
        throw e;
      }
    }

    private <T extends AutoCloseable> T hold(T resource) {
      held.push(resource);
      return resource;
    }

    @Override
    public byte[] offer() {
      return grant.ticket();
    }

    @Override
    public NodeLink complete() throws IOException {
      try {
        if (held.isEmpty() || !grant.isRedeemed()) {
          throw new IOException("the client has not fetched the link's memory");
        }
        clientsHalf.confirmSealed();
        return new MemfdNodeLink(own.retain(), peers.retain(), socket, account, server, copies);
      } finally {
        cancel();
      }
    }

    @Override
    public void cancel() {
      held.forEach(Quietly::close);
      held.clear();
    }
  }
}

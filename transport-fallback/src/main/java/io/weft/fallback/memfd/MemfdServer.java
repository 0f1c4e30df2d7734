package io.weft.fallback.memfd;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Hands memfds to whoever shows their {@link MemfdTicket} on a node's Unix-domain socket. The
 * socket and its thread start with the first grant. Any thread may call.
 */
public final class MemfdServer implements AutoCloseable {
  private final Map<ByteBuffer, Grant> grants = new ConcurrentHashMap<>();
  private final Path folder;
  private @Nullable SocketListener listener;
  private boolean closed;

  /** Will put its socket in this folder. */
  public MemfdServer(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  /** Sends a grant's descriptors to the peer that has shown its ticket. */
  interface Sender {
    void send(List<? extends Descriptor> descriptors) throws IOException;
  }

  /**
   * What a ticket is good for. It runs once at most, on the socket's thread, and must not block.
   */
  interface Handover {
    void run(Sender peer) throws IOException;
  }

  /** The right to fetch some memfds once. Any thread may call. */
  public final class Grant implements AutoCloseable {
    private final MemfdTicket ticket;
    private final Handover handover;
    private boolean redeemed;

    private Grant(MemfdTicket ticket, Handover handover) {
      this.ticket = ticket;
      this.handover = handover;
    }

    /** For {@link MemfdTicket#redeem}. Whoever has these bytes can have the memory. */
    public byte[] ticket() {
      return ticket.encode();
    }

    public synchronized boolean isRedeemed() {
      return redeemed;
    }

    private synchronized void send(UnixSocket peer) throws IOException {
      if (withdraw()) {
        handover.run(descriptors -> peer.send(ticket.proof(), descriptors));
        redeemed = true;
      }
    }

    private boolean withdraw() {
      return grants.remove(ByteBuffer.wrap(ticket.secret())) != null;
    }

    /** Voids the ticket. Memory that has been fetched cannot be taken back. */
    @Override
    public synchronized void close() {
      withdraw();
    }
  }

  /** Offers one to four memfds. The caller keeps them open until it has closed the grant. */
  public Grant grant(Memfd... memfds) throws IOException {
    if (memfds.length == 0 || memfds.length > MessageHeader.MOST_DESCRIPTORS) {
      throw new IllegalArgumentException("A grant cannot hold " + memfds.length + " memfds");
    }
    List<Memfd> granted = List.of(memfds);
    return grant(peer -> peer.send(granted));
  }

  /** Once the grant has been closed, the handover is not running and never will. */
  synchronized Grant grant(Handover handover) throws IOException {
    MemfdTicket ticket = MemfdTicket.issue(socket());
    Grant grant = new Grant(ticket, handover);
    grants.put(ByteBuffer.wrap(ticket.secret()), grant);
    return grant;
  }

  /** Makes a new socket if the last has been deleted, as systemd does when the user logs out. */
  private Path socket() throws IOException {
    if (closed) {
      throw new IOException("the node is stopping");
    }
    SocketListener current = listener;
    if (current == null || !SocketFolder.isSocket(current.file())) {
      stopListening();
      try {
        current = new SocketListener(folder, this::answer);
      } catch (IOException e) {
        throw new IOException(
            "cannot make a socket in %s (%s). Set socketFolder to a place that the node may write to."
                .formatted(Printable.quote(folder.toString()), Printable.reason(e)),
            e);
      }
      listener = current;
    }
    return current.file();
  }

  private void answer(byte[] secret, UnixSocket peer) throws IOException {
    Grant grant = grants.get(ByteBuffer.wrap(secret));
    if (grant != null) {
      grant.send(peer);
    }
  }

  private void stopListening() {
    Quietly.close(listener);
    listener = null;
  }

  @Override
  public synchronized void close() {
    closed = true;
    stopListening();
  }
}

package io.weft.rdma.link;

import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.RcConnection;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.feed.RingReader;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The client's end of a link. It has its own protection domain, in which only rendezvous buffers
 * are exposed.
 */
public final class RdmaClientLink extends RdmaLink implements ClientLink {
  /** Enough for the kernel to repeat a lost connect once. */
  private static final long PEER_MILLIS = 8000;

  private RdmaClientLink(RcStream wire, @Nullable SocketChannel socket) {
    super(wire, socket);
  }

  /** Tries the offer's addresses in turn, each with an equal part of the time that is left. */
  public static ClientLink connect(byte[] offerBytes, SocketChannel socket, Deadline deadline)
      throws IOException {
    ConnectOffer offer = ConnectOffer.decode(offerBytes);
    List<InetSocketAddress> peers = offer.preferring(socket.socket().getInetAddress());
    StringJoiner problems = new StringJoiner("; ");
    for (int i = 0; i < peers.size(); i++) {
      InetSocketAddress peer = peers.get(i);
      Deadline part = Deadline.afterMillis(deadline.remainingMillis() / (peers.size() - i));
      try {
        return new RdmaClientLink(
            ResourceScope.build(scope -> dial(scope, peer, offer, part, Need.ESSENTIAL)), socket);
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        problems.add(peer.getAddress().getHostAddress() + ": " + e.getMessage());
      }
    }
    throw new IOException(
        "Cannot reach the node by RDMA (" + problems + "). Run weft doctor on both hosts.");
  }

  private static RcStream dial(
      ResourceScope scope, InetSocketAddress peer, ConnectOffer offer, Deadline deadline, Need need)
      throws IOException {
    RcConnection connection = RcConnection.resolve(scope, peer, deadline);
    SharedDomain domain = scope.own(SharedDomain.on(connection.id()));
    RcStream wire = new RcStream(scope, connection, domain, need);
    int reads = Math.min(RingReader.REQUESTS, domain.device().maxReadsOut());
    connection.connect(offer.token().encode(), reads, deadline);
    return wire;
  }

  public LinkFacts facts() throws IOException {
    return wire.facts();
  }

  @Override
  public RingView view(byte[] descriptor) throws IOException {
    return wire.reader().open(descriptor);
  }

  @Override
  public PeerListener listenForPeers(byte[] terms, int count) throws IOException {
    return RdmaPeerListener.listen(
        wire.address(), RdmaIntroducer.settingsOf(terms), count, wire.armedBell());
  }

  @Override
  public ClientLink connectToPeer(byte[] offerBytes) throws IOException {
    ConnectOffer offer = ConnectOffer.decode(offerBytes);
    Deadline deadline = Deadline.afterMillis(PEER_MILLIS);
    RcStream toPeer =
        ResourceScope.build(
            scope -> dial(scope, offer.addresses().get(0), offer, deadline, Need.OPTIONAL));
    toPeer.armedBell().attachLike(wire.armedBell());
    return new RdmaClientLink(toPeer, null);
  }
}

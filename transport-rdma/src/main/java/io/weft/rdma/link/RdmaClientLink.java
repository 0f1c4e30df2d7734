package io.weft.rdma.link;

import io.weft.core.transport.ClientLink;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.LinkTerms;
import io.weft.rdma.cm.RcConnection;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedCompletions;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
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
  /**
   * The least time for an address, in which the kernel repeats a lost connect once: after 4.3 to
   * 6.1 s, by its version and the fabric.
   */
  private static final long ADDRESS_MILLIS = 6500;

  private static final int SOURCE_PORTS = 8;

  private static final long PEER_MILLIS = 8000;

  /** Shared with the links of its direct paths. */
  private final SharedCompletions completions;

  private RdmaClientLink(
      RcStream wire, SharedCompletions completions, @Nullable SocketChannel socket) {
    super(wire, socket);
    this.completions = completions;
  }

  /** Tries the offer's addresses in turn, for as long as there is time. */
  public static ClientLink connect(byte[] offerBytes, SocketChannel socket, Deadline deadline)
      throws IOException {
    ConnectOffer offer = ConnectOffer.decode(offerBytes);
    List<InetSocketAddress> peers =
        AddressOrder.PROCESS.sort(offer.addresses(), socket.socket().getInetAddress());
    RcStream.Plan plan =
        new RcStream.Plan(offer.shape(), SharedCompletions.ofClient(), true, Need.ESSENTIAL);
    StringJoiner problems = new StringJoiner("; ");
    for (int i = 0; i < peers.size() && (i == 0 || !deadline.hasPassed()); i++) {
      InetSocketAddress peer = peers.get(i);
      long left = deadline.remainingMillis();
      Deadline part =
          Deadline.afterMillis(Math.min(left, Math.max(ADDRESS_MILLIS, left / (peers.size() - i))));
      try {
        return new RdmaClientLink(
            dial(peer, offer.tokens().get(i), offer.terms(), plan, part),
            plan.completions(),
            socket);
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        AddressOrder.PROCESS.onFailure(peer.getAddress());
        problems.add(peer.getAddress().getHostAddress() + ": " + e.getMessage());
      }
    }
    throw new IOException(
        "Cannot reach the node by RDMA (" + problems + "). Run weft doctor on both hosts.");
  }

  private static RcStream dial(
      InetSocketAddress peer, Token token, LinkTerms terms, RcStream.Plan plan, Deadline deadline)
      throws IOException {
    for (int tried = 1; ; tried++) {
      try {
        return dialOnce(peer, token, terms, plan, deadline);
      } catch (IOException e) {
        // On iWARP the connection manager picks the source port without asking TCP, which may hold
        // it. Nothing has been sent then.
        if (!(e.getCause() instanceof BindException) || tried == SOURCE_PORTS) {
          throw e;
        }
      }
    }
  }

  private static RcStream dialOnce(
      InetSocketAddress peer, Token token, LinkTerms terms, RcStream.Plan plan, Deadline deadline)
      throws IOException {
    return ResourceScope.build(
        scope -> {
          RcConnection connection = RcConnection.resolve(scope, peer, terms, deadline);
          SharedDomain domain = scope.own(SharedDomain.on(connection.id()));
          RcStream wire = new RcStream(scope, connection, domain, plan);
          connection.connect(
              domain.device(),
              wire.pair(),
              new ConnectRequest(token, plan.shape()).encode(),
              deadline);
          return wire;
        });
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
        wire.address(), RdmaIntroducer.settingsOf(terms), count, wire.armedBell(), completions);
  }

  @Override
  public ClientLink connectToPeer(byte[] offerBytes) throws IOException {
    ConnectOffer offer = ConnectOffer.decode(offerBytes);
    RcStream toPeer =
        dial(
            offer.addresses().get(0),
            offer.tokens().get(0),
            offer.terms(),
            new RcStream.Plan(offer.shape(), completions, true, Need.OPTIONAL),
            Deadline.afterMillis(PEER_MILLIS));
    toPeer.armedBell().attachLike(wire.armedBell());
    return new RdmaClientLink(toPeer, completions, null);
  }
}

package io.weft.rdma.link;

import io.weft.core.access.UserAccount;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.rdma.cm.ConnectListener;
import io.weft.rdma.cm.LinkTerms;
import io.weft.rdma.cm.RcConnection;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedCompletions;
import io.weft.rdma.feed.ExposedRings;
import io.weft.rdma.feed.RingExporter;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.PinBudget;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Accepts the connects to a node that carry a pending link's token. */
public final class RdmaAcceptor implements Acceptor {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  private final Settings settings;
  private final LinkTerms terms;
  private final NodeListeners listeners;
  private final UserDomains domains = new UserDomains();
  private final SharedCompletions completions = SharedCompletions.ofNode();
  private final Map<Token, Pending> unused = new ConcurrentHashMap<>();
  private final Set<Pending> unfinished = ConcurrentHashMap.newKeySet();

  private RdmaAcceptor(NodeListeners.Addresses addresses, Settings settings, long incarnation) {
    this.settings = settings;
    terms = LinkTerms.of(settings);
    listeners = new NodeListeners(addresses, settings, incarnation, this::onRequest);
  }

  /** Listens at given addresses. */
  public static Acceptor listen(List<InetAddress> hosts, Settings settings, long incarnation)
      throws IOException {
    return listen(() -> hosts, settings, incarnation);
  }

  /** Listens at addresses that may change. */
  public static Acceptor listen(
      NodeListeners.Addresses addresses, Settings settings, long incarnation) throws IOException {
    RdmaAcceptor acceptor = new RdmaAcceptor(addresses, settings, incarnation);
    acceptor.listeners.refresh();
    return acceptor;
  }

  @Override
  public PendingLink prepareLink(SocketChannel socket, UserAccount account) throws IOException {
    List<InetSocketAddress> addresses = listeners.nextOffer(socket.socket().getLocalAddress());
    Pending pending =
        new Pending(
            new ConnectOffer(Token.random(addresses.size()), addresses, terms), socket, account);
    unfinished.add(pending);
    pending.offer.tokens().forEach(token -> unused.put(token, pending));
    return pending;
  }

  /** Half of what rings may still pin, so that each leaves room for the next. */
  @Override
  public int largestRing() {
    return (int)
        Math.min(Integer.MAX_VALUE, Math.max(0, PinBudget.PROCESS.room(Need.OPTIONAL) / 2));
  }

  /** Runs on the control thread. */
  private void onRequest(CmEvent event, RingExporter rings) {
    ConnectRequest request = ConnectRequest.decode(event.privateData());
    Pending pending = unused.remove(request.token());
    if (pending == null) {
      ConnectListener.refuse(event, "the token is unknown, used or expired");
      event.id().close();
      return;
    }
    // A client that has moved on to this attempt has given up its earlier ones, which may yet
    // arrive.
    List<Token> tokens = pending.offer.tokens();
    tokens.subList(0, tokens.indexOf(request.token())).forEach(unused::remove);
    try {
      ResourceScope.build(owner -> accept(owner, event, request.shape(), rings, pending));
    } catch (IOException e) {
      // A client on TCP tries again and again.
      boolean isNews = unfinished.contains(pending) && LogOnce.isNew("refused: " + e.getMessage());
      Level level = isNews ? Level.WARNING : Level.DEBUG;
      LOG.log(level, "An RDMA connect was refused: {0}", e.getMessage());
      ConnectListener.refuse(event, Printable.reason(e));
    }
  }

  private RcStream accept(
      ResourceScope owner, CmEvent event, LinkShape shape, RingExporter rings, Pending pending)
      throws IOException {
    RcConnection connection = new RcConnection(owner.own(event.id()), terms);
    ExposedRings exposed = domains.enter(owner, pending.account, event.id());
    RcStream wire =
        new RcStream(
            owner,
            connection,
            exposed.domain(),
            new RcStream.Plan(shape, completions, false, Need.ESSENTIAL));
    // Record the link before accepting. Otherwise the client's confirmation could reach the hello
    // thread before the link exists.
    pending.arrive(
        wire, rings, exposed, new RdmaIntroducer(event.id().peerAddress().getAddress(), settings));
    connection.accept(exposed.domain().device(), event);
    return wire;
  }

  @Override
  public void close() {
    unfinished.forEach(Pending::cancel);
    listeners.close();
  }

  private final class Pending implements PendingLink {
    private final ConnectOffer offer;
    private final SocketChannel socket;
    private final UserAccount account;
    private @Nullable RdmaNodeLink link;

    Pending(ConnectOffer offer, SocketChannel socket, UserAccount account) {
      this.offer = offer;
      this.account = account;
      this.socket = socket;
    }

    @Override
    public byte[] offer() {
      return offer.encode();
    }

    /** Takes the link of the client's latest attempt. */
    synchronized void arrive(
        RcStream wire, RingExporter rings, ExposedRings exposed, Introducer introducer)
        throws IOException {
      if (!unfinished.contains(this)) {
        throw new IOException("the hello has ended");
      }
      closeWire();
      link = new RdmaNodeLink(wire, socket, rings, exposed, introducer);
    }

    @Override
    public synchronized NodeLink complete() throws IOException {
      offer.tokens().forEach(unused::remove);
      if (!unfinished.remove(this) || link == null) {
        throw new IOException("The client has not connected by RDMA");
      }
      return link;
    }

    @Override
    public synchronized void cancel() {
      offer.tokens().forEach(unused::remove);
      if (unfinished.remove(this)) {
        closeWire();
      }
    }

    private void closeWire() {
      if (link != null) {
        link.wire.close();
      }
    }
  }
}

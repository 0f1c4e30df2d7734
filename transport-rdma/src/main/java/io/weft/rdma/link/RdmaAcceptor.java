package io.weft.rdma.link;

import io.weft.core.access.UserAccount;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.rdma.cm.ConnectListener;
import io.weft.rdma.cm.RcConnection;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.feed.ExposedRings;
import io.weft.rdma.feed.RingExporter;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Listens at a node's RDMA addresses, and accepts the connects that carry a pending link's token.
 */
public final class RdmaAcceptor implements Acceptor {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  private final ResourceScope scope;
  private final Settings settings;
  private final UserDomains domains = new UserDomains();
  private final List<InetSocketAddress> addresses = new ArrayList<>();
  private final Map<Token, Pending> unused = new ConcurrentHashMap<>();
  private final Set<Pending> unfinished = ConcurrentHashMap.newKeySet();

  private RdmaAcceptor(
      ResourceScope scope, List<InetAddress> hosts, Settings settings, long incarnation)
      throws IOException {
    this.scope = scope;
    this.settings = settings;

    for (InetAddress host : hosts.subList(0, Math.min(hosts.size(), ConnectOffer.MOST_ADDRESSES))) {
      ConnectListener listener = scope.own(ConnectListener.bind(host));
      RingExporter rings = new RingExporter(host, settings, incarnation);
      listener.start(request -> onRequest(request, rings));
      addresses.add(listener.id().localAddress());
    }
  }

  public static Acceptor listen(List<InetAddress> hosts, Settings settings, long incarnation)
      throws IOException {
    return ResourceScope.build(scope -> new RdmaAcceptor(scope, hosts, settings, incarnation));
  }

  @Override
  public PendingLink prepareLink(SocketChannel socket, UserAccount account) {
    Pending pending = new Pending(socket, account);
    unfinished.add(pending);
    unused.put(pending.token, pending);
    return pending;
  }

  /** Runs on the control thread. */
  private void onRequest(CmEvent request, RingExporter rings) {
    Pending pending = unused.remove(Token.decode(request.privateData()));
    if (pending == null) {
      ConnectListener.refuse(request, "the token is unknown, used or expired");
      request.id().close();
      return;
    }
    try {
      ResourceScope.build(owner -> accept(owner, request, rings, pending));
    } catch (IOException e) {
      Level level = unfinished.contains(pending) ? Level.WARNING : Level.DEBUG;
      LOG.log(level, "An RDMA connect was refused: {0}", e.getMessage());
      ConnectListener.refuse(request, Printable.reason(e));
      pending.cancel();
    }
  }

  private RcStream accept(ResourceScope owner, CmEvent request, RingExporter rings, Pending pending)
      throws IOException {
    RcConnection connection = new RcConnection(owner.own(request.id()));
    ExposedRings exposed = domains.enter(owner, pending.account, request.id());
    RcStream wire = new RcStream(owner, connection, exposed.domain(), Need.ESSENTIAL);
    // Record the link before accepting. Otherwise the client's confirmation could reach the hello
    // thread before the link exists.
    pending.arrive(
        wire,
        rings,
        exposed,
        new RdmaIntroducer(request.id().peerAddress().getAddress(), settings));
    connection.accept(Math.min(request.readsWanted(), exposed.domain().device().maxReadsIn()));
    return wire;
  }

  @Override
  public void close() {
    unfinished.forEach(Pending::cancel);
    scope.close();
  }

  private final class Pending implements PendingLink {
    private final Token token = Token.random();
    private final SocketChannel socket;
    private final UserAccount account;
    private @Nullable RdmaNodeLink link;

    Pending(SocketChannel socket, UserAccount account) {
      this.account = account;
      this.socket = socket;
    }

    @Override
    public byte[] offer() {
      return new ConnectOffer(token, addresses).encode();
    }

    synchronized void arrive(
        RcStream wire, RingExporter rings, ExposedRings exposed, Introducer introducer)
        throws IOException {
      if (!unfinished.contains(this)) {
        throw new IOException("the hello has ended");
      }
      link = new RdmaNodeLink(wire, socket, rings, exposed, introducer);
    }

    @Override
    public synchronized NodeLink complete() throws IOException {
      if (link == null || !unfinished.remove(this)) {
        cancel();
        throw new IOException("The client has not connected by RDMA");
      }
      return link;
    }

    @Override
    public synchronized void cancel() {
      unused.remove(token);
      if (unfinished.remove(this) && link != null) {
        link.wire.close();
      }
    }
  }
}

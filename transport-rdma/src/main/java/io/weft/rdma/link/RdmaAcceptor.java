package io.weft.rdma.link;

import io.weft.core.access.Account;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.Invitation;
import io.weft.core.transport.NodeLink;
import io.weft.rdma.cm.Connection;
import io.weft.rdma.cm.Listener;
import io.weft.rdma.cm.Scope;
import io.weft.rdma.feed.ExposedRings;
import io.weft.rdma.feed.SharedRings;
import io.weft.rdma.verbs.CmEvent;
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
 * Listens at a node's RDMA addresses, and accepts the connects that carry an invitation's token.
 */
public final class RdmaAcceptor implements Acceptor {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  private final Scope scope;
  private final UserDomains domains = new UserDomains();
  private final List<InetSocketAddress> addresses = new ArrayList<>();
  private final Map<Token, Pending> unused = new ConcurrentHashMap<>();
  private final Set<Pending> unfinished = ConcurrentHashMap.newKeySet();

  private RdmaAcceptor(Scope scope, List<InetAddress> hosts, Settings settings, long incarnation)
      throws IOException {
    this.scope = scope;

    for (InetAddress host : hosts.subList(0, Math.min(hosts.size(), Offer.MOST_ADDRESSES))) {
      Listener listener = scope.own(Listener.bind(host));
      SharedRings rings = new SharedRings(host, settings, incarnation);
      listener.start(request -> onRequest(request, rings));
      addresses.add(listener.id().localAddress());
    }
  }

  public static Acceptor listen(List<InetAddress> hosts, Settings settings, long incarnation)
      throws IOException {
    return Scope.build(scope -> new RdmaAcceptor(scope, hosts, settings, incarnation));
  }

  @Override
  public Invitation invite(SocketChannel socket, Account account) {
    Pending pending = new Pending(socket, account);
    unfinished.add(pending);
    unused.put(pending.token, pending);
    return pending;
  }

  /** Runs on the control thread. */
  private void onRequest(CmEvent request, SharedRings rings) {
    Pending pending = unused.remove(Token.decode(request.privateData()));
    if (pending == null) {
      Listener.refuse(request, "the token is unknown, used or expired");
      request.id().close();
      return;
    }
    try {
      Scope.build(owner -> accept(owner, request, rings, pending));
    } catch (IOException e) {
      Level level = unfinished.contains(pending) ? Level.WARNING : Level.DEBUG;
      LOG.log(level, "An RDMA connect was refused: {0}", e.getMessage());
      Listener.refuse(request, Printable.reason(e));
      pending.cancel();
    }
  }

  private Wire accept(Scope owner, CmEvent request, SharedRings rings, Pending pending)
      throws IOException {
    Connection connection = new Connection(owner.own(request.id()));
    ExposedRings exposed = domains.enter(owner, pending.account, request.id());
    Wire wire = new Wire(owner, connection, exposed.domain());
    // Before the accept, or the client's word could reach the hello thread first.
    pending.arrive(wire, rings, exposed);
    connection.accept(Math.min(request.readsWanted(), exposed.domain().device().maxReadsIn()));
    return wire;
  }

  @Override
  public void close() {
    unfinished.forEach(Pending::cancel);
    scope.close();
  }

  private final class Pending implements Invitation {
    private final Token token = Token.random();
    private final SocketChannel socket;
    private final Account account;
    private @Nullable RdmaNodeLink link;

    Pending(SocketChannel socket, Account account) {
      this.account = account;
      this.socket = socket;
    }

    @Override
    public byte[] offer() {
      return new Offer(token, addresses).encode();
    }

    synchronized void arrive(Wire wire, SharedRings rings, ExposedRings exposed)
        throws IOException {
      if (!unfinished.contains(this)) {
        throw new IOException("the hello has ended");
      }
      link = new RdmaNodeLink(wire, socket, rings, exposed);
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

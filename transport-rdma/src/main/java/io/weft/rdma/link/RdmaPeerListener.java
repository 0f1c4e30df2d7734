package io.weft.rdma.link;

import io.weft.core.ring.Ring;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Link;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingShare;
import io.weft.rdma.cm.ArmedBell;
import io.weft.rdma.cm.ConnectListener;
import io.weft.rdma.cm.LinkTerms;
import io.weft.rdma.cm.RcConnection;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedCompletions;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.feed.ExposedRings;
import io.weft.rdma.feed.RingExporter;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the consumers of one grant, each by its token. They share a protection domain in which
 * nothing is exposed but their topic's ring.
 */
final class RdmaPeerListener implements PeerListener {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final ResourceScope scope;
  private final InetSocketAddress address;
  private final ExposedRings exposed;
  private final Settings settings;
  private final ArmedBell bell;
  private final SharedCompletions completions;
  private final List<Token> tokens;

  /** The links that have been accepted and not handed over. Guarded by this, like the flag. */
  private final Map<Token, RcStream> accepted = new HashMap<>();

  private boolean isAccepting = true;

  private RdmaPeerListener(
      ResourceScope scope,
      InetAddress host,
      Settings settings,
      int count,
      ArmedBell bell,
      SharedCompletions completions)
      throws IOException {
    this.scope = scope;
    this.settings = settings;
    this.bell = bell;
    this.completions = completions;
    tokens = Token.random(count);
    ConnectListener listener = scope.own(ConnectListener.listen(host, settings, this::onRequest));
    address = listener.id().localAddress();
    exposed = new ExposedRings(scope.own(SharedDomain.on(listener.id())));
  }

  /** The links will share the bell and the completion queue of the link to the node. */
  static PeerListener listen(
      InetAddress host, Settings settings, int count, ArmedBell bell, SharedCompletions completions)
      throws IOException {
    return ResourceScope.build(
        scope -> new RdmaPeerListener(scope, host, settings, count, bell, completions));
  }

  @Override
  public List<byte[]> offers() {
    return tokens.stream()
        .map(
            token ->
                new ConnectOffer(List.of(token), List.of(address), LinkTerms.of(settings)).encode())
        .toList();
  }

  /** Runs on the control thread. */
  private synchronized void onRequest(CmEvent request) {
    Token token = ConnectRequest.decode(request.privateData()).token();
    if (!isAccepting || !tokens.contains(token) || accepted.containsKey(token)) {
      ConnectListener.refuse(request, "the token is unknown, used or expired");
      request.id().close();
      return;
    }
    try {
      accepted.put(token, ResourceScope.build(owner -> accept(owner, request)));
    } catch (IOException e) {
      ConnectListener.refuse(request, Printable.reason(e));
    }
  }

  private RcStream accept(ResourceScope owner, CmEvent request) throws IOException {
    RcConnection connection = new RcConnection(owner.own(request.id()), LinkTerms.of(settings));
    RcStream wire =
        new RcStream(
            owner,
            connection,
            exposed.domain(),
            new RcStream.Plan(LinkShape.GROWING, completions, false, Need.OPTIONAL));
    wire.armedBell().attachLike(bell);
    connection.accept(exposed.domain().device(), request);
    return wire;
  }

  @Override
  public @Nullable RingShare share(Ring ring) {
    try {
      RingShare share =
          new RingExporter(address.getAddress(), settings, RANDOM.nextLong()).share(ring, exposed);
      if (share.announcer() != null) {
        return share;
      }
      share.close();
    } catch (IOException e) {
      // The reason names sizes, which differ from one grant to the next.
      System.getLogger("io.weft.rdma")
          .log(
              LogOnce.isNew("a publisher pushes") ? Level.INFO : Level.DEBUG,
              "Pushing a topic to each subscriber: " + Printable.reason(e));
    }
    return null;
  }

  @Override
  public synchronized List<Link> complete() throws IOException {
    if (accepted.size() < tokens.size()) {
      throw new IOException("a consumer has not connected by RDMA");
    }
    isAccepting = false;
    return tokens.stream()
        .<Link>map(token -> new RdmaLink(Objects.requireNonNull(accepted.remove(token)), null))
        .toList();
  }

  @Override
  public synchronized void close() {
    isAccepting = false;
    accepted.values().forEach(RcStream::close);
    accepted.clear();
    scope.close();
  }
}

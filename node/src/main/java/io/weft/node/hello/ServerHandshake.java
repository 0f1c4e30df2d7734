package io.weft.node.hello;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.MalformedException;
import io.weft.core.hello.HandshakeMessage;
import io.weft.core.hello.LoginDeniedException;
import io.weft.core.hello.NotLeaderReason;
import io.weft.core.hello.Scram;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.tls.TlsChannel;
import io.weft.core.tls.TlsLink;
import io.weft.core.transport.MovableNodeLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.Services;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Caller;
import io.weft.node.audit.Initiator;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The node's side of one unfinished hello. Owned by the {@link HandshakeListener}'s thread. */
final class ServerHandshake {
  private static final int MOST_PROPOSALS = 8;

  private final SocketChannel socket;
  private final InetSocketAddress peer;
  private final HandshakePreamble preamble;
  private final PartitionRoutes routes;
  private final TransportAcceptors acceptors;
  private final long process;
  private final Authenticator authenticator;
  private final MoveTickets moveTickets;
  private final ClientRelay relay;
  private final Deadline deadline;

  private @Nullable Challenged challenged;
  private Authenticator.@Nullable Attempt attempt;
  private @Nullable UserAccount account;
  private int proposals;
  private boolean isMonitor;
  private boolean wantsMove;
  private boolean wantsSharing;
  private boolean isShared;
  private boolean hasNamedPartition;
  private int partition;

  /** The route by which the last proposal was answered. */
  private PartitionRoutes.@Nullable Route route;

  /** Where the last offer leads. */
  private @Nullable Entrance entrance;

  private Capabilities capabilities = Capabilities.OWN;
  private @Nullable PendingLink pendingLink;

  /** Whether a TCP link that this hello makes may move later. */
  private boolean grantsMove;

  /** Set if this hello makes the new link of a move. */
  private @Nullable String moveSecret;

  private @Nullable MovableNodeLink moving;

  private @Nullable Endpoint relayTarget;

  /** The leader that this hello has referred its client to, or empty. */
  private String namedLeader = "";

  private record Challenged(String user, Scram scram) {}

  /** What all of a port's hellos share. {@code process} is as in {@link HandshakeMessage.Ready}. */
  record Context(
      PartitionRoutes routes,
      TransportAcceptors acceptors,
      long process,
      Authenticator authenticator,
      AdmissionPolicy admissionPolicy,
      TlsHandshakePool handshakes,
      MoveTickets moveTickets,
      ClientRelay relay) {}

  ServerHandshake(SelectionKey key, Context context, Deadline deadline) throws IOException {
    this.deadline = deadline;
    socket = (SocketChannel) key.channel();
    routes = context.routes;
    acceptors = context.acceptors;
    process = context.process;
    authenticator = context.authenticator;
    moveTickets = context.moveTickets;
    relay = context.relay;
    peer = (InetSocketAddress) socket.getRemoteAddress();
    preamble =
        new HandshakePreamble(
            key, peer.getAddress(), context.admissionPolicy.tls(), context.handshakes);
  }

  Deadline deadline() {
    return deadline;
  }

  boolean isSilentOrRejected() {
    return preamble.isSilentOrRejected();
  }

  boolean isLoggedIn() {
    return account != null;
  }

  /** The proof that waits for {@link #judge}, if there is one. */
  Authenticator.@Nullable Attempt attempt() {
    return attempt;
  }

  /** The link that is to move to this hello's, or null if this hello opens a connection. */
  @Nullable MovableNodeLink moving() {
    return moving;
  }

  /** Where the socket is to be relayed to, which ends this hello. Null for most hellos. */
  @Nullable Endpoint relayTarget() {
    return relayTarget;
  }

  /** The partition whose leader this hello has named. */
  int referredPartition() {
    return Objects.requireNonNull(route).partition();
  }

  /** Whether the link that this hello has made carries sublinks. */
  boolean isShared() {
    return isShared;
  }

  /** Null until a link has been offered, and for the new link of a move. */
  @Nullable Entrance entrance() {
    return entrance;
  }

  Caller caller(NodeLink link) {
    return new Caller(
        Objects.requireNonNull(account),
        peer(),
        isTcp(link) && preamble.channel() != null,
        capabilities);
  }

  private static boolean isTcp(NodeLink link) {
    return link.scheme().equals("tcp");
  }

  String peer() {
    return Initiator.textOf(peer);
  }

  /** Who has logged in, and from where. */
  Initiator initiator() {
    return Initiator.client(Objects.requireNonNull(account).name(), peer());
  }

  /**
   * Answers what has arrived.
   *
   * @return the link, once the hello is over
   * @throws MalformedException if the peer breaks the protocol
   */
  @Nullable NodeLink advance() throws IOException {
    NodeLink link;
    do {
      link = answerNext();
    } while (link == null && relayTarget == null && preamble.hasUnread());
    preamble.rest();
    return link;
  }

  private @Nullable NodeLink answerNext() throws IOException {
    if (!preamble.isPassed()) {
      greet();
      return null;
    }
    HandshakeMessage message = preamble.framing().poll();
    if (message == null) {
      return null;
    }
    if (account == null) {
      logIn(message);
    } else if (message instanceof HandshakeMessage.Monitor && !isMonitor) {
      isMonitor = true;
    } else if (message instanceof HandshakeMessage.WantPartition want
        && !hasNamedPartition
        && proposals == 0) {
      hasNamedPartition = true;
      partition = want.partition();
    } else if (message instanceof HandshakeMessage.WantSharing && !wantsSharing) {
      wantsSharing = true;
    } else if (message instanceof HandshakeMessage.WantMove want && !wantsMove) {
      wantsMove = true;
      grantsMove = preamble.allows(want.scheme()) && Services.isInstalled(want.scheme());
    } else if (message instanceof HandshakeMessage.Move move
        && moveSecret == null
        && proposals == 0) {
      moveSecret = move.secret();
    } else if (message instanceof HandshakeMessage.Propose proposal) {
      preamble.framing().send(answer(proposal, account));
    } else if (message instanceof HandshakeMessage.Relay && routes.cluster() != null) {
      relay();
    } else if (message instanceof HandshakeMessage.Confirm && pendingLink != null) {
      return complete(pendingLink);
    } else {
      throw HandshakeMessage.outOfTurn();
    }
    return null;
  }

  private void greet() throws IOException {
    preamble.advance();
    if (preamble.isPassed()) {
      GroupDirectory group = routes.cluster();
      account = authenticator.needsLogin() ? null : UserAccount.TRUSTED;
      preamble
          .framing()
          .send(
              new HandshakeMessage.Welcome(
                  account == null,
                  group != null,
                  Capabilities.OWN,
                  group == null ? 0 : group.identity()));
    }
  }

  private void logIn(HandshakeMessage message) throws IOException {
    TlsChannel tls = preamble.channel();
    if (message instanceof HandshakeMessage.Claim claim && challenged == null) {
      conclude(authenticator.judge(claim, tls == null ? null : tls.peerName(), peer()));
    } else if (message instanceof HandshakeMessage.Login login && challenged == null) {
      HandshakeMessage.Challenge challenge = authenticator.challenge(login.user());
      byte[] binding = tls == null ? new byte[0] : tls.binding();
      challenged = new Challenged(login.user(), new Scram(login, challenge, binding));
      preamble.framing().send(challenge);
    } else if (message instanceof HandshakeMessage.Proof proof
        && challenged != null
        && attempt == null) {
      LoginThrottle.Source source = LoginThrottle.Source.of(challenged.user, peer.getAddress());
      attempt = new Authenticator.Attempt(source, challenged.scram, proof, Authenticator.now());
    } else {
      throw HandshakeMessage.outOfTurn();
    }
  }

  /** Has the waiting proof checked, and answers it. */
  void judge(long now) throws IOException {
    Authenticator.Attempt due = Objects.requireNonNull(attempt);
    attempt = null;
    conclude(authenticator.judge(due, peer(), now));
    preamble.rest();
  }

  private void conclude(Authenticator.Verdict verdict) throws IOException {
    preamble.framing().send(verdict.answer());
    account = verdict.account();
    if (account == null) {
      throw new LoginDeniedException("its login was refused");
    }
  }

  private HandshakeMessage answer(HandshakeMessage.Propose proposal, UserAccount user) {
    cancelPendingLink();
    capabilities = proposal.capabilities();
    if (++proposals > MOST_PROPOSALS) {
      throw new MalformedException("more than " + MOST_PROPOSALS + " proposals");
    }
    PartitionRoutes.Route found = routes.find(partition, isMonitor);
    route = found;
    if (found == null) {
      return new HandshakeMessage.NoSuchPartition(routes.count());
    }
    Entrance open = found.entranceFor(isMonitor);
    if (open == null && moveSecret == null) {
      return refer(found.group());
    }
    if (!preamble.allows(proposal.urlScheme())) {
      return new HandshakeMessage.Refusal(
          "it is not encrypted, and this node has TLS without trustedFabric");
    }
    if (moveSecret != null) {
      moving = moveTickets.find(moveSecret, user);
      if (moving == null || proposal.urlScheme().equals("tcp")) {
        return new HandshakeMessage.Refusal("it has no such connection that could move there");
      }
    }
    entrance = moving == null ? open : null;
    return offer(proposal.scheme(), user);
  }

  private HandshakeMessage offer(String scheme, UserAccount user) {
    try {
      pendingLink = acceptors.get(scheme).prepareLink(socket, user);
      return new HandshakeMessage.Offer(pendingLink.offer());
    } catch (IOException e) {
      return new HandshakeMessage.Refusal(Printable.reason(e));
    }
  }

  private HandshakeMessage refer(@Nullable GroupDirectory group) {
    if (group == null) {
      return new HandshakeMessage.Refusal("it is stopping");
    }
    NotLeaderReason reason = group.notLeaderReason();
    namedLeader = reason.leader();
    return new HandshakeMessage.Referred(reason);
  }

  private void relay() throws IOException {
    cancelPendingLink();
    entrance = null;
    route = route == null ? routes.find(partition, isMonitor) : route;
    GroupDirectory group = route == null ? null : route.group();
    Endpoint leader = group == null ? null : group.leadersPort();
    if (group == null || leader == null) {
      preamble.framing().send(new HandshakeMessage.Refusal("it knows no leader"));
    } else if (!group.notLeaderReason().leader().equals(namedLeader)) {
      // The client may well reach the new one by itself.
      preamble.framing().send(new HandshakeMessage.Refusal("its leader has changed"));
    } else if (relay.isFull()) {
      preamble
          .framing()
          .send(
              new HandshakeMessage.Refusal(
                  "it relays as many connections as its heap and maxConnections allow"));
    } else {
      preamble.framing().send(new HandshakeMessage.Relaying());
      relayTarget = leader;
    }
  }

  private HandshakeMessage ready(String hints, String secret) {
    GroupDirectory group = routes.cluster();
    // With one partition, sublinks would only cost time.
    isShared = wantsSharing && !isMonitor && moving == null && routes.count() > 1;
    return new HandshakeMessage.Ready(
        hints, secret, group == null ? List.of() : group.clientAddresses(), isShared ? process : 0);
  }

  private @Nullable NodeLink complete(PendingLink confirmed) throws IOException {
    pendingLink = null;
    NodeLink link;
    try {
      link = confirmed.complete();
    } catch (IOException e) {
      preamble.framing().send(new HandshakeMessage.Refusal(Printable.reason(e)));
      return null;
    }
    try {
      if (isTcp(link)) {
        return completeTcp(link);
      }
      preamble.framing().send(ready("", ""));
      return link;
    } catch (IOException e) {
      link.close();
      throw e;
    }
  }

  private NodeLink completeTcp(NodeLink plain) throws IOException {
    String secret = grantsMove ? MoveTickets.newSecret() : "";
    preamble.framing().send(ready(acceptors.hints(), secret));
    TlsChannel tls = preamble.channel();
    NodeLink link = tls == null ? plain : new TlsLink(plain, tls);
    return grantsMove ? moveTickets.add(secret, link, Objects.requireNonNull(account)) : link;
  }

  private void cancelPendingLink() {
    PendingLink open = pendingLink;
    pendingLink = null;
    if (open != null) {
      Quietly.close(open::cancel);
    }
  }

  /** Rejects the peer, and keeps the socket open until the peer closes it. */
  void reject() {
    preamble.reject();
  }

  void abandon() {
    cancelPendingLink();
    preamble.abandon();
  }
}

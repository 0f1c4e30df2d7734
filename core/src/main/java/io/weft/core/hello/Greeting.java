package io.weft.core.hello;

import io.weft.core.access.Account;
import io.weft.core.access.Caller;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import io.weft.core.tls.TlsChannel;
import io.weft.core.tls.TlsLink;
import io.weft.core.transport.Invitation;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The node's side of one unfinished hello. Owned by the {@link Greeter}'s thread. */
final class Greeting {
  private static final int MOST_PROPOSALS = 8;

  private final SocketChannel socket;
  private final InetSocketAddress peer;
  private final Entrance entrance;
  private final Acceptors acceptors;
  private final Doorkeeper doorkeeper;
  private final Door door;
  private final Deadline deadline;

  private @Nullable Challenged challenged;
  private Doorkeeper.@Nullable Attempt attempt;
  private @Nullable Account account;
  private int proposals;
  private boolean isVisit;
  private @Nullable Invitation invitation;

  private record Challenged(String user, Scram scram) {}

  /** What all of a port's hellos share. */
  record House(Acceptors acceptors, Doorkeeper doorkeeper, Door door, Handshakes handshakes) {}

  Greeting(SelectionKey key, House house, Deadline deadline) throws IOException {
    this.deadline = deadline;
    socket = (SocketChannel) key.channel();
    acceptors = house.acceptors;
    doorkeeper = house.doorkeeper;
    door = house.door;
    peer = (InetSocketAddress) socket.getRemoteAddress();
    entrance = new Entrance(key, peer.getAddress(), door.tls(), house.handshakes);
  }

  Deadline deadline() {
    return deadline;
  }

  boolean isStranger() {
    return entrance.isStranger();
  }

  boolean isLoggedIn() {
    return account != null;
  }

  /** The proof that waits for {@link #judge}, if there is one. */
  Doorkeeper.@Nullable Attempt attempt() {
    return attempt;
  }

  Caller caller(NodeLink link) {
    return new Caller(Objects.requireNonNull(account), peer(), link instanceof TlsLink);
  }

  String peer() {
    String host = peer.getAddress().getHostAddress();
    return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + peer.getPort();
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
    } while (link == null && entrance.hasUnread());
    entrance.rest();
    return link;
  }

  private @Nullable NodeLink answerNext() throws IOException {
    if (!entrance.isPassed()) {
      greet();
      return null;
    }
    Step step = entrance.wire().poll();
    if (step == null) {
      return null;
    }
    if (account == null) {
      logIn(step);
    } else if (step instanceof Step.Visit && !isVisit) {
      isVisit = true;
    } else if (step instanceof Step.Propose proposal) {
      entrance.wire().send(answer(proposal, account));
    } else if (step instanceof Step.Confirm && invitation != null) {
      return complete(invitation);
    } else {
      throw Step.outOfTurn();
    }
    return null;
  }

  private void greet() throws IOException {
    entrance.advance();
    if (entrance.isPassed()) {
      account = doorkeeper.needsLogin() ? null : Account.TRUSTED;
      entrance.wire().send(new Step.Welcome(account == null, door.isReplica()));
    }
  }

  private void logIn(Step step) throws IOException {
    TlsChannel tls = entrance.channel();
    if (step instanceof Step.Claim claim && challenged == null) {
      conclude(doorkeeper.judge(claim, tls == null ? null : tls.peerName(), peer()));
    } else if (step instanceof Step.Login login && challenged == null) {
      Step.Challenge challenge = doorkeeper.challenge(login.user());
      byte[] binding = tls == null ? new byte[0] : tls.binding();
      challenged = new Challenged(login.user(), new Scram(login, challenge, binding));
      entrance.wire().send(challenge);
    } else if (step instanceof Step.Proof proof && challenged != null && attempt == null) {
      Throttle.Source source = Throttle.Source.of(challenged.user, peer.getAddress());
      attempt = new Doorkeeper.Attempt(source, challenged.scram, proof, Doorkeeper.now());
    } else {
      throw Step.outOfTurn();
    }
  }

  /** Has the waiting proof checked, and answers it. */
  void judge(long now) throws IOException {
    Doorkeeper.Attempt due = Objects.requireNonNull(attempt);
    attempt = null;
    conclude(doorkeeper.judge(due, peer(), now));
    entrance.rest();
  }

  private void conclude(Doorkeeper.Verdict verdict) throws IOException {
    entrance.wire().send(verdict.answer());
    account = verdict.account();
    if (account == null) {
      throw new DeniedException("its login was refused");
    }
  }

  private Step answer(Step.Propose proposal, Account user) {
    cancelInvitation();
    if (++proposals > MOST_PROPOSALS) {
      throw new MalformedException("more than " + MOST_PROPOSALS + " proposals");
    }
    Supplier<Referral> referral = door.referral();
    if (referral != null && !isVisit) {
      return new Step.Referred(referral.get());
    }
    if (!entrance.allows(proposal.scheme())) {
      return new Step.Refusal("it is not encrypted, and this node has TLS without trustedFabric");
    }
    try {
      invitation = acceptors.get(proposal.scheme()).invite(socket, user);
      return new Step.Offer(invitation.offer());
    } catch (IOException e) {
      return new Step.Refusal(Printable.reason(e));
    }
  }

  private @Nullable NodeLink complete(Invitation confirmed) throws IOException {
    invitation = null;
    NodeLink link;
    try {
      link = confirmed.complete();
    } catch (IOException e) {
      entrance.wire().send(new Step.Refusal(Printable.reason(e)));
      return null;
    }
    try {
      boolean stays = link.scheme().equals("tcp");
      entrance.wire().send(new Step.Ready(stays ? acceptors.surroundings() : ""));
      TlsChannel tls = entrance.channel();
      return stays && tls != null ? new TlsLink(link, tls) : link;
    } catch (IOException e) {
      link.close();
      throw e;
    }
  }

  private void cancelInvitation() {
    Invitation open = invitation;
    invitation = null;
    if (open != null) {
      Quietly.close(open::cancel);
    }
  }

  /** Turns the peer away, and keeps the socket until it has left. */
  void part() {
    entrance.part();
  }

  void abandon() {
    cancelInvitation();
    entrance.abandon();
  }
}

package io.weft.core.hello;

import io.weft.core.access.Account;
import io.weft.core.access.Caller;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Printable;
import io.weft.core.transport.Invitation;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The node's side of one unfinished hello. Owned by the {@link Greeter}'s thread. */
final class Greeting {
  private static final int MOST_PROPOSALS = 8;

  private final SocketChannel socket;
  private final InetSocketAddress peer;
  private final Wire wire;
  private final Acceptors acceptors;
  private final Doorkeeper doorkeeper;
  private final Deadline deadline;
  private boolean greeted;
  private @Nullable Challenged challenged;
  private Doorkeeper.@Nullable Attempt attempt;
  private @Nullable Account account;
  private int proposals;
  private @Nullable Invitation invitation;

  private record Challenged(String user, Scram scram) {}

  Greeting(SocketChannel socket, Acceptors acceptors, Doorkeeper doorkeeper, Deadline deadline)
      throws IOException {
    this.socket = socket;
    this.acceptors = acceptors;
    this.doorkeeper = doorkeeper;
    this.deadline = deadline;
    peer = (InetSocketAddress) socket.getRemoteAddress();
    wire = new Wire(socket);
  }

  Deadline deadline() {
    return deadline;
  }

  /** Whether the peer has yet to show that it is a Weft client. */
  boolean isStranger() {
    return !greeted;
  }

  boolean isLoggedIn() {
    return account != null;
  }

  /** The proof that waits for {@link #judge}, if there is one. */
  Doorkeeper.@Nullable Attempt attempt() {
    return attempt;
  }

  Caller caller() {
    return new Caller(Objects.requireNonNull(account), peer(), false);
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
    if (!greeted) {
      greet();
      return null;
    }
    Step step = wire.poll();
    if (step == null) {
      return null;
    }
    if (account == null) {
      logIn(step);
    } else if (step instanceof Step.Propose proposal) {
      wire.send(answer(proposal, account));
    } else if (step instanceof Step.Confirm && invitation != null) {
      return complete(invitation);
    } else {
      throw Step.outOfTurn();
    }
    return null;
  }

  private void greet() throws IOException {
    Integer version = wire.pollVersion();
    if (version != null) {
      // Sent to a client of any version, so that it can tell its user what is wrong.
      wire.sendVersion();
      if (version != Wire.VERSION) {
        throw new MalformedException(
            "protocol version " + version + " to a node of version " + Wire.VERSION);
      }
      greeted = true;
      account = doorkeeper.needsLogin() ? null : Account.TRUSTED;
      wire.send(new Step.Welcome(account == null));
    }
  }

  private void logIn(Step step) throws IOException {
    if (step instanceof Step.Claim claim && challenged == null) {
      conclude(doorkeeper.judge(claim, null, peer()));
    } else if (step instanceof Step.Login login && challenged == null) {
      Step.Challenge challenge = doorkeeper.challenge(login.user());
      challenged = new Challenged(login.user(), new Scram(login, challenge, new byte[0]));
      wire.send(challenge);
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
  }

  private void conclude(Doorkeeper.Verdict verdict) throws IOException {
    wire.send(verdict.answer());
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
      wire.send(new Step.Refusal(Printable.reason(e)));
      return null;
    }
    try {
      wire.send(new Step.Ready(link.scheme().equals("tcp") ? acceptors.surroundings() : ""));
      return link;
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

  void abandon() {
    cancelInvitation();
    Quietly.close(socket);
  }
}

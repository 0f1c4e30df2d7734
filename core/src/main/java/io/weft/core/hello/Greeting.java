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
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The node's side of one unfinished hello. Owned by the {@link Greeter}'s thread. */
final class Greeting {
  private static final int MOST_PROPOSALS = 8;

  private final SocketChannel socket;
  private final Wire wire;
  private final Acceptors acceptors;
  private final Deadline deadline;
  private boolean greeted;
  private int proposals;
  private @Nullable Invitation invitation;

  Greeting(SocketChannel socket, Acceptors acceptors, Deadline deadline) throws IOException {
    this.socket = socket;
    this.acceptors = acceptors;
    this.deadline = deadline;
    wire = new Wire(socket);
  }

  Deadline deadline() {
    return deadline;
  }

  /** Whether the peer has yet to show that it is a Weft client. */
  boolean isStranger() {
    return !greeted;
  }

  Caller caller() {
    return new Caller(Account.TRUSTED, peer(), false);
  }

  String peer() {
    return String.valueOf(socket.socket().getRemoteSocketAddress());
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
    if (step instanceof Step.Propose proposal) {
      wire.send(answer(proposal));
    } else if (step instanceof Step.Confirm && invitation != null) {
      return complete(invitation);
    } else if (step != null) {
      throw new MalformedException("a hello message out of turn");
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
    }
  }

  private Step answer(Step.Propose proposal) {
    cancelInvitation();
    if (++proposals > MOST_PROPOSALS) {
      throw new MalformedException("more than " + MOST_PROPOSALS + " proposals");
    }
    try {
      invitation = acceptors.get(proposal.scheme()).invite(socket, Account.TRUSTED);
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

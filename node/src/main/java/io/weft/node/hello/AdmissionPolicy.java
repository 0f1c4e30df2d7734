package io.weft.node.hello;

import io.weft.core.hello.NotLeaderReason;
import io.weft.core.settings.Settings;
import io.weft.core.tls.Tls;
import io.weft.node.access.Users;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says which clients a {@link HandshakeListener} admits.
 *
 * @param tls null without TLS
 * @param notLeaderReason called on the handshake listener's thread; null on a node that serves
 *     every client
 */
public record AdmissionPolicy(
    Users users,
    @Nullable Tls tls,
    boolean isReplica,
    @Nullable Supplier<NotLeaderReason> notLeaderReason) {
  /** The policy of a node that is not a replica. The exception's message is for users. */
  public static AdmissionPolicy of(Settings settings, Users users, InetSocketAddress bind)
      throws IOException {
    try {
      return new AdmissionPolicy(users, Tls.ofNode(settings), false, null);
    } catch (IOException e) {
      throw ListeningPort.cannotListen(bind, e);
    }
  }

  public AdmissionPolicy ofLeader() {
    return new AdmissionPolicy(users, tls, true, null);
  }

  /**
   * The policy of a follower, which admits only clients that ask for metrics and tells the others
   * that it is not the leader.
   */
  public AdmissionPolicy ofFollower(Supplier<NotLeaderReason> toOthers) {
    return new AdmissionPolicy(users, tls, true, toOthers);
  }
}

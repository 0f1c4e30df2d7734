package io.weft.node.hello;

import io.weft.core.settings.Settings;
import io.weft.core.tls.Tls;
import io.weft.node.access.Users;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Says which clients a {@link HandshakeListener} admits.
 *
 * @param tls null without TLS
 * @param group null on a single node
 * @param isFollower whether the node admits only clients that ask for metrics, and refers the
 *     others to the leader
 */
public record AdmissionPolicy(
    Users users, @Nullable Tls tls, @Nullable GroupDirectory group, boolean isFollower) {
  /** The policy of a node that is not a replica. The exception's message is for users. */
  public static AdmissionPolicy of(Settings settings, Users users, InetSocketAddress bind)
      throws IOException {
    try {
      return new AdmissionPolicy(users, Tls.ofNode(settings), null, false);
    } catch (IOException e) {
      throw ListeningPort.cannotListen(bind, e);
    }
  }

  public AdmissionPolicy ofLeader(GroupDirectory directory) {
    return new AdmissionPolicy(users, tls, directory, false);
  }

  public AdmissionPolicy ofFollower(GroupDirectory directory) {
    return new AdmissionPolicy(users, tls, directory, true);
  }
}

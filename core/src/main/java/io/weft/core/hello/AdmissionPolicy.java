package io.weft.core.hello;

import io.weft.core.access.Users;
import io.weft.core.settings.Settings;
import io.weft.core.tls.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Whom a greeter lets in.
 *
 * @param tls null without TLS
 * @param notLeaderReason asked on the greeter's thread; null on a node that serves every client
 */
public record AdmissionPolicy(
    Users users,
    @Nullable Tls tls,
    boolean isReplica,
    @Nullable Supplier<NotLeaderReason> notLeaderReason) {
  /** That of a single node. The exception's message is for users. */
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

  /** Lets in only those who come to ask for figures. */
  public AdmissionPolicy ofFollower(Supplier<NotLeaderReason> toOthers) {
    return new AdmissionPolicy(users, tls, true, toOthers);
  }
}

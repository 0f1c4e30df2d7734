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
 * @param referral asked on the greeter's thread; null on a node that serves every client
 */
public record Door(
    Users users, @Nullable Tls tls, boolean isReplica, @Nullable Supplier<Referral> referral) {
  /** That of a single node. The exception's message is for users. */
  public static Door of(Settings settings, Users users, InetSocketAddress bind) throws IOException {
    try {
      return new Door(users, Tls.ofNode(settings), false, null);
    } catch (IOException e) {
      throw Port.cannotListen(bind, e);
    }
  }

  public Door ofLeader() {
    return new Door(users, tls, true, null);
  }

  /** Lets in only those who come to ask for figures. */
  public Door ofFollower(Supplier<Referral> toOthers) {
    return new Door(users, tls, true, toOthers);
  }
}

package io.weft.node.hello;

import io.weft.core.access.UserAccount;
import io.weft.core.transport.MovableNodeLink;
import io.weft.core.transport.NodeLink;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The TCP links that may move to a faster transport, by the secrets that their clients were given.
 * A secret is good for one move, by the account that got it. Any thread may call.
 */
final class MoveTickets {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int SECRET_BYTES = 16;

  private final Map<String, Holder> holders = new ConcurrentHashMap<>();

  private record Holder(MovableNodeLink link, UserAccount account) {}

  static String newSecret() {
    byte[] bytes = new byte[SECRET_BYTES];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** Wraps a link, so that it can be found by the secret until it has moved or is closed. */
  MovableNodeLink add(String secret, NodeLink link, UserAccount account) {
    MovableNodeLink movable = new MovableNodeLink(link, () -> holders.remove(secret));
    holders.put(secret, new Holder(movable, account));
    return movable;
  }

  /** Null if the secret is unknown, spent, or another account's. */
  @Nullable MovableNodeLink find(String secret, UserAccount account) {
    Holder holder = holders.get(secret);
    return holder != null && holder.account.equals(account) && holder.link.canMove()
        ? holder.link
        : null;
  }
}

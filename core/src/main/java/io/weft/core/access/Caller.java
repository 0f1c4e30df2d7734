package io.weft.core.access;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;

/**
 * Who is at the other end of a link, as its hello found.
 *
 * @param address the peer's IP address and port; empty for a client in the node's process
 * @param encrypted whether the link itself is under TLS
 */
public record Caller(UserAccount account, String address, boolean encrypted) {
  /** A client in the process of a node without users. */
  public static final Caller IN_PROCESS = new Caller(UserAccount.TRUSTED, "", false);

  /** Where the node has users, what its own process makes is kept from them under a name. */
  public static Caller inProcessOf(Settings node) {
    return node.get(NodeSettings.USERS).isEmpty()
        ? IN_PROCESS
        : new Caller(UserAccount.IN_PROCESS, "", false);
  }
}

package io.weft.node.access;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Capabilities;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;

/**
 * The identity of the client at the other end of a link, as established by the hello.
 *
 * @param address the client's IP address and port; empty for a client in the node's process
 * @param encrypted whether the link itself is under TLS
 */
public record Caller(
    UserAccount account, String address, boolean encrypted, Capabilities capabilities) {
  /** A client in the process of a node without users. */
  public static final Caller IN_PROCESS =
      new Caller(UserAccount.TRUSTED, "", false, Capabilities.OWN);

  /**
   * Returns the caller for a client in the node's process. If the node has users, the caller has a
   * reserved user name, so that those users do not own what it creates.
   */
  public static Caller inProcessOf(Settings node) {
    return node.get(NodeSettings.USERS).isEmpty()
        ? IN_PROCESS
        : new Caller(UserAccount.IN_PROCESS, "", false, Capabilities.OWN);
  }
}

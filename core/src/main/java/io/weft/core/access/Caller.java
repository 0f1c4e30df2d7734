package io.weft.core.access;

/**
 * Who is at the other end of a link, as its hello found.
 *
 * @param address the peer's IP address and port; empty for a client in the node's process
 * @param encrypted whether the link itself is under TLS
 */
public record Caller(Account account, String address, boolean encrypted) {
  public static final Caller IN_PROCESS = new Caller(Account.IN_PROCESS, "", false);
}

package io.weft.node.destination;

/**
 * The connection that a message came from.
 *
 * @param clientId empty if it has none
 */
public record Sender(long origin, String clientId) {
  /** The node itself. */
  static final Sender NODE = new Sender(0, "");
}

package io.weft.node.partition;

import io.weft.core.message.Address;

/**
 * Where the messages of a transit queue are going. Journals hold it, so it never changes.
 *
 * @param address the destination, or the subscription's topic
 * @param subscription empty unless the way is to a subscription, as {@code clientId} may be then
 *     too
 */
public record TransitTarget(Way way, Address address, String subscription, String clientId) {
  /** How the messages enter. Journals hold the positions. */
  public enum Way {
    /** As a send does, once its forwards have been followed. */
    SEND,
    /** As a dead letter or an operator's move does: past any filter, into one queue. */
    MOVE_TO_QUEUE,
    MOVE_TO_DURABLE_SUBSCRIPTION,
    MOVE_TO_SHARED_SUBSCRIPTION,
    /** As a repeated send does that plain subscribers may have had: only where it is journalled. */
    SEND_TO_STORES
  }

  public TransitTarget(Way way, Address address) {
    this(way, address, "", "");
  }

  public PlacementKey key() {
    return subscription.isEmpty()
        ? PlacementKey.of(address)
        : PlacementKey.ofSubscription(
            clientId, subscription, way == Way.MOVE_TO_DURABLE_SUBSCRIPTION);
  }

  /** Whether its messages are sends to a topic, each of which waits with its {@link Sender}. */
  public boolean keepsSenders() {
    return address.isTopic() && (way == Way.SEND || way == Way.SEND_TO_STORES);
  }
}

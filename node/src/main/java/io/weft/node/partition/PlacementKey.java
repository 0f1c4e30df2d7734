package io.weft.node.partition;

import io.weft.core.message.Address;

/**
 * Names something that lives in a partition: a queue, a topic or a named subscription. Journals
 * hold it, so it never changes.
 *
 * @param clientId a subscription's, or empty
 */
public record PlacementKey(Kind kind, String name, String clientId) {
  /** The namespace. Journals hold the positions. */
  public enum Kind {
    QUEUE,
    TOPIC,
    DURABLE_SUBSCRIPTION,
    SHARED_SUBSCRIPTION
  }

  public static PlacementKey of(Address address) {
    return new PlacementKey(address.isTopic() ? Kind.TOPIC : Kind.QUEUE, address.name(), "");
  }

  public static PlacementKey ofSubscription(String clientId, String name, boolean isDurable) {
    return new PlacementKey(
        isDurable ? Kind.DURABLE_SUBSCRIPTION : Kind.SHARED_SUBSCRIPTION, name, clientId);
  }

  public boolean isSubscription() {
    return kind != Kind.QUEUE && kind != Kind.TOPIC;
  }

  /** The address of a queue or a topic. */
  public Address address() {
    return new Address(kind == Kind.TOPIC ? Address.Kind.TOPIC : Address.Kind.QUEUE, name);
  }

  /** About the heap that the key and what is kept under it take. */
  public long heapBytes() {
    return 240 + 2L * (name.length() + clientId.length());
  }
}

package io.weft.node.queue;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;

/**
 * Where a message waited, as a dead letter tells it.
 *
 * @param address the queue, or the subscription's topic
 * @param subscription empty unless it is a named subscription, as {@code clientId} may be then too
 */
public record Origin(Kind kind, Address address, String subscription, String clientId) {
  /**
   * What held the message. The names, in lower case, are the values of a dead letter's property.
   */
  public enum Kind {
    QUEUE,
    /** A durable subscription. */
    SUBSCRIPTION,
    /** A shared subscription that is not durable. */
    SHARED,
    /** A plain subscriber. */
    SUBSCRIBER
  }

  public Origin(Kind kind, Address address) {
    this(kind, address, "", "");
  }

  @Override
  public String toString() {
    return subscription.isEmpty()
        ? address.toString()
        : "subscription " + Printable.quote(subscription) + " to the " + address;
  }
}

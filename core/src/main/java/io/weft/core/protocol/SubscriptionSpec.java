package io.weft.core.protocol;

import io.weft.core.message.Address;

/** The definition of a durable or shared subscription. */
public record SubscriptionSpec(
    Address topic, String selector, boolean noLocal, boolean durable, boolean shared) {
  public SubscriptionSpec withTopic(Address other) {
    return new SubscriptionSpec(other, selector, noLocal, durable, shared);
  }
}

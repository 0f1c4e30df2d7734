package io.weft.core.protocol;

import io.weft.core.message.Address;

/** What a named subscription collects, and for whom. */
public record SubscriptionSpec(
    Address topic, String selector, boolean noLocal, boolean durable, boolean shared) {}

package io.weft.core.control;

import io.weft.core.message.Address;

/** What a named subscription collects, and for whom. */
public record Terms(
    Address topic, String selector, boolean noLocal, boolean durable, boolean shared) {}

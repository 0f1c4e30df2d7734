package io.weft.core.control;

/** A run of one consumer's deliveries, both ends included. */
public record Deliveries(int consumer, long first, long last) {}

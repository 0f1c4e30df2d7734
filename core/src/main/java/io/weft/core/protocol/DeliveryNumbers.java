package io.weft.core.protocol;

/** A run of one consumer's deliveries, both ends included. */
public record DeliveryNumbers(int consumer, long first, long last) {}

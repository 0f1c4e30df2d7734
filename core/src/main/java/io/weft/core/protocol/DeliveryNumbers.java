package io.weft.core.protocol;

/** A range of one consumer's delivery numbers, both ends included. */
public record DeliveryNumbers(int consumer, long first, long last) {}

package io.weft.core.protocol;

/**
 * An acknowledgement on a direct path that is part of a commit, and that the node therefore makes.
 *
 * @param path its position in the consumer's offer
 * @param mark the mark after the last message that the transaction has received from it
 */
public record PathReceipt(int consumer, int path, long mark) {}

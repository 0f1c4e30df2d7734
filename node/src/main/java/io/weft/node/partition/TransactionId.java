package io.weft.node.partition;

/**
 * Names a transaction across partitions. Journals hold it, so it never changes.
 *
 * @param origin the id of the connection, or the incarnation of the partition, that numbered it
 */
public record TransactionId(long origin, long number) {}

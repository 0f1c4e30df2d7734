package io.weft.node.partition;

/**
 * Names a transaction across partitions. Journals hold it, so it never changes.
 *
 * @param origin the id of the connection, or the incarnation of the partition, that numbered it
 */
public record TransactionId(Kind kind, long origin, long number) {
  /** What the transaction is. Each kind has numbers of its own. Journals hold the positions. */
  public enum Kind {
    /** A session's local transaction. */
    LOCAL,
    /** An XA branch whose home is the coordinator. */
    XA,
    /** The move of some messages from a transit queue to their destination. */
    SHIPMENT
  }
}

package io.weft.node.store;

import static java.util.Map.entry;

import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.TransactionId;
import io.weft.node.partition.TransitTarget;
import java.util.List;
import java.util.Map;

/**
 * A journal entry that is not a queued message. These records are part of the journal's format:
 * change none, and give each new one a new id. They use no type of the wire protocol, which is free
 * to grow. A queue is named by the id of the entry that defines it, and a message by the id of its
 * hold.
 */
public sealed interface Entry {
  RecordCodec<Entry> CODEC =
      RecordCodec.fixed(
          Map.ofEntries(
              entry(0, QueueDefined.class),
              entry(1, SubscriptionDefined.class),
              entry(2, LastValueKey.class),
              entry(3, Exposure.class),
              entry(4, Failures.class),
              entry(5, SessionMark.class),
              entry(6, DuplicateId.class),
              entry(7, Staged.class),
              entry(8, Prepared.class),
              entry(9, OwnedBy.class),
              entry(10, DeadLetterId.class),
              entry(11, SessionLost.class),
              entry(12, SessionsForgotten.class),
              entry(13, Heuristic.class),
              entry(14, QueueAttributes.class),
              entry(15, CompositeSubscriptionDefined.class),
              entry(16, CompositeStaged.class),
              entry(17, Partitioned.class),
              entry(18, Placed.class),
              entry(19, PlacedHere.class),
              entry(20, TransitDefined.class),
              entry(21, Committed.class),
              entry(22, Enlisted.class)));

  record QueueDefined(Address address) implements Entry {}

  record SubscriptionDefined(
      String clientId,
      String name,
      Address topic,
      String selector,
      boolean noLocal,
      boolean durable,
      boolean shared)
      implements Entry {
    public SubscriptionDefined(String clientId, String name, SubscriptionSpec spec) {
      this(
          clientId,
          name,
          spec.topic(),
          spec.selector(),
          spec.noLocal(),
          spec.durable(),
          spec.shared());
    }

    public SubscriptionSpec spec() {
      return new SubscriptionSpec(topic, selector, noLocal, durable, shared);
    }
  }

  record LastValueKey(long queue, String property) implements Entry {}

  /** Consumers may have been sent the queue's messages up to this one. */
  record Exposure(long queue, long upTo) implements Entry {}

  record Failures(long message, int count) implements Entry {}

  /** A producer sequence: the session's sends and commits up to this number have been accepted. */
  record SessionMark(long session, long sequence) implements Entry {}

  /** A hash of a destination and an {@code _AMQ_DUPL_ID} that was sent there. */
  record DuplicateId(long high, long low) implements Entry {}

  /** A message that a prepared transaction will send. */
  @SuppressWarnings("ArrayRecordComponent")
  record Staged(Address to, long origin, String clientId, byte[] message) implements Entry {
    public Staged {
      Envelope.check(message, 0, message.length);
    }
  }

  /** An XA branch's id as the journal has it. */
  record StoredXid(int format, String global, String branch) {
    public StoredXid {
      BranchId.checkParts(global, branch);
    }

    public StoredXid(BranchId id) {
      this(id.format(), id.global(), id.branch());
    }

    public BranchId toBranchId() {
      return new BranchId(format, global, branch);
    }
  }

  record Prepared(StoredXid xid, List<Long> staged, List<Long> consumed) implements Entry {}

  /** The user who owns a durable subscription or a prepared transaction. */
  record OwnedBy(long entry, String user) implements Entry {}

  /** A hash of a topic and of the id of a dead letter that a plain subscriber has put in DLQ. */
  record DeadLetterId(long high, long low) implements Entry {}

  /** A {@link SessionMark} of a session whose link was lost at this time. */
  record SessionLost(long session, long sequence, long millis) implements Entry {}

  /** The producer sequences of sessions that were lost up to this time may have been dropped. */
  record SessionsForgotten(long millis) implements Entry {}

  /** An operator has completed a prepared transaction, and its manager has not forgotten it. */
  record Heuristic(StoredXid xid, boolean committed) implements Entry {}

  /**
   * What a name's syntax has made of a queue. A stored queue whose name has syntax, and which
   * collects from no topic by such an entry, is literal.
   *
   * @param topic the topic that it collects from, or empty
   * @param filter the selector of the messages that it takes, or empty
   */
  record QueueAttributes(long queue, String topic, boolean exclusive, String filter)
      implements Entry {}

  /** A durable subscription to several topics. The topic of any other is taken as it is written. */
  record CompositeSubscriptionDefined(List<Address> parts, SubscriptionDefined subscription)
      implements Entry {}

  /** A message that a prepared transaction will send to several destinations. */
  record CompositeStaged(List<Address> parts, Staged send) implements Entry {}

  /** This is the first of several partitions. Until then, all that it had lived here unrecorded. */
  record Partitioned() implements Entry {}

  /**
   * A row of the first partition's table. The entry's id is its epoch.
   *
   * @param patterns the topics and wildcards that it hears, unless that is one topic
   * @param isListening whether the partition is known to have made its piece
   */
  record Placed(PlacementKey key, int partition, List<String> patterns, boolean isListening)
      implements Entry {}

  /** A name that lives in this partition, or that has left it unknown to the table. */
  record PlacedHere(PlacementKey key, long epoch, boolean isLeaving) implements Entry {}

  /** A queue of the messages that are to be shipped to another partition. */
  record TransitDefined(TransitTarget target) implements Entry {}

  /** A transaction has committed, and its parts in these partitions may not know yet. */
  record Committed(TransactionId transaction, List<Integer> partitions) implements Entry {}

  /** A {@link Prepared} branch has parts in these partitions. */
  record Enlisted(StoredXid xid, TransactionId transaction, List<Integer> partitions)
      implements Entry {}
}

package io.weft.node.store;

import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.SubscriptionSpec;
import java.util.List;

/**
 * A journal entry that is not a queued message. These records are part of the journal's format:
 * change none, and add new ones at the end of the list. A queue is named by the id of the entry
 * that defines it, and a message by the id of its hold.
 */
public sealed interface Entry {
  RecordCodec<Entry> CODEC =
      new RecordCodec<>(
          List.of(
              QueueDefined.class,
              SubscriptionDefined.class,
              LastValueKey.class,
              Exposure.class,
              Failures.class,
              SessionMark.class,
              DuplicateId.class,
              Staged.class,
              Prepared.class,
              OwnedBy.class,
              DeadLetterId.class,
              SessionLost.class,
              SessionsForgotten.class,
              Heuristic.class));

  record QueueDefined(Address address) implements Entry {}

  record SubscriptionDefined(String clientId, String name, SubscriptionSpec spec)
      implements Entry {}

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

  record Prepared(BranchId xid, List<Long> staged, List<Long> consumed) implements Entry {}

  /** The user who owns a durable subscription or a prepared transaction. */
  record OwnedBy(long entry, String user) implements Entry {}

  /** A hash of a topic and of the id of a dead letter that a plain subscriber has put in DLQ. */
  record DeadLetterId(long high, long low) implements Entry {}

  /** A {@link SessionMark} of a session whose link was lost at this time. */
  record SessionLost(long session, long sequence, long millis) implements Entry {}

  /** The producer sequences of sessions that were lost up to this time may have been dropped. */
  record SessionsForgotten(long millis) implements Entry {}

  /** An operator has completed a prepared transaction, and its manager has not forgotten it. */
  record Heuristic(BranchId xid, boolean committed) implements Entry {}
}

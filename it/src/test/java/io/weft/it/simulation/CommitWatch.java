package io.weft.it.simulation;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.ReplayListener;
import io.weft.node.partition.PartId;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.TransactionId;
import io.weft.node.store.Entry;
import io.weft.node.store.StoreProbe;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Notes at which steps of a commit across partitions the faults have fallen, from what brokers
 * replay and what coordinators answer. In the end it checks that no journal keeps a trace of one.
 */
final class CommitWatch {
  private final Set<Long> killedClients = new HashSet<>();
  private final World world;
  private boolean isAtRest;

  CommitWatch(World world) {
    this.world = world;
  }

  void onKilled(long client) {
    killedClients.add(client);
  }

  /** From now on, no broker may find a decision or a prepared transaction in its journal. */
  void onRest() {
    isAtRest = true;
  }

  /** The same entries, which are looked at as they are replayed. */
  EntryStore.Source watch(EntryStore.Source entries) {
    return (host, replay) ->
        entries.open(
            host,
            new ReplayListener() {
              @Override
              public void entry(
                  long firstId,
                  int holds,
                  LongPredicate isHeld,
                  byte[] bytes,
                  int offset,
                  int length)
                  throws IOException {
                onReplayed(bytes, offset, length);
                replay.entry(firstId, holds, isHeld, bytes, offset, length);
              }

              @Override
              public boolean outline(
                  long firstId,
                  int size,
                  LongPredicate isHeld,
                  byte[] bytes,
                  int offset,
                  int length)
                  throws IOException {
                onReplayed(bytes, offset, length);
                return replay.outline(firstId, size, isHeld, bytes, offset, length);
              }
            });
  }

  private void onReplayed(byte[] bytes, int offset, int length) {
    Entry entry = StoreProbe.read(bytes, offset, length);
    if (entry instanceof Entry.Prepared prepared) {
      Entry.StoredXid xid = prepared.xid();
      PartId part = PartId.of(new BranchId(xid.format(), xid.global(), xid.branch()));
      if (part != null) {
        world.note(
            switch (part.kind()) {
              case LOCAL -> Event.RESTARTED_WITH_LOCAL_PART;
              case XA -> Event.RESTARTED_WITH_XA_PART;
              case SHIPMENT -> Event.RESTARTED_WITH_SHIPMENT;
            },
            part);
      }
    } else if (entry instanceof Entry.Committed) {
      world.note(Event.RESTARTED_WITH_DECISION, entry);
    } else if (entry instanceof Entry.Enlisted) {
      world.note(Event.RESTARTED_WITH_PREPARED_HOME, entry);
    } else if (!(entry instanceof Entry.Staged)) {
      return;
    }
    world.check(!isAtRest, "A journal keeps a transaction that is over", entry);
  }

  void onAnswered(PartitionCall call, Reply reply) {
    if (call instanceof PartitionCall.Outcomes && reply instanceof Reply.InDoubt outcomes) {
      outcomes.committed().forEach(xid -> onOutcome(PartId.of(xid), true));
      outcomes.rolledBack().forEach(xid -> onOutcome(PartId.of(xid), false));
    }
  }

  private void onOutcome(PartId part, boolean isCommitted) {
    Event event;
    if (part.kind() == TransactionId.Kind.SHIPMENT) {
      event = isCommitted ? Event.SHIPMENT_FOUND_COMMITTED : Event.SHIPMENT_FOUND_ROLLED_BACK;
    } else if (killedClients.contains(part.transaction().origin())) {
      event = isCommitted ? Event.DEAD_CLIENTS_PART_COMMITTED : Event.DEAD_CLIENTS_PART_ROLLED_BACK;
    } else {
      event = isCommitted ? Event.PART_FOUND_COMMITTED : Event.PART_FOUND_ROLLED_BACK;
    }
    world.note(event, part);
  }
}

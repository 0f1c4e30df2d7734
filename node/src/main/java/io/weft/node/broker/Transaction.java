package io.weft.node.broker;

import io.weft.core.control.BranchId;
import io.weft.core.control.Problem;
import io.weft.core.settings.Printable;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Refusal;
import io.weft.node.destination.Sender;
import io.weft.node.queue.Claim;
import io.weft.node.queue.Stored;
import io.weft.node.store.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sends that wait for a commit and, in a global transaction, the deliveries that it has taken over.
 */
final class Transaction {
  private final List<Send> sends = new ArrayList<>();
  private final List<Claim> claims = new ArrayList<>();
  private final List<Long> entries = new ArrayList<>();
  private final Broker broker;
  private long journalBytes;
  private boolean overLimit;

  private record Send(Destination destination, Stored message, Sender sender) {}

  Transaction(Broker broker) {
    this.broker = broker;
  }

  void stage(Destination destination, Stored message, Sender sender) {
    if (!overLimit && add(destination, message, sender) > broker.transactionLimit) {
      dropSends();
      overLimit = true;
    }
  }

  /** Stages a message whatever the limit, and returns the bytes that the node has staged. */
  long add(Destination destination, Stored message, Sender sender) {
    destination.retain();
    sends.add(new Send(destination, message.retain(), sender));
    journalBytes += broker.publisher.needsJournal(message) ? message.footprint() : 0;
    return broker.heap.stage(message.footprint());
  }

  void claim(Claim claim) {
    claims.add(claim);
  }

  /** Takes charge of a journal entry, to be released when the transaction ends. */
  void own(long entry) {
    entries.add(entry);
  }

  boolean isOverLimit() {
    return overLimit;
  }

  boolean isEmpty() {
    return sends.isEmpty() && claims.isEmpty() && !overLimit;
  }

  /** Refuses a transaction that cannot commit: for good, having rolled it back, or for now. */
  void check() throws Refusal {
    if (overLimit) {
      rollback();
      throw new Refusal(
          Problem.ROLLED_BACK,
          "The transaction was rolled back: uncommitted sends passed the node's transactionLimit of "
              + Printable.size(broker.transactionLimit));
    }
    if (journalBytes > 0 && !broker.store.hasRoomFor(journalBytes)) {
      throw new Refusal(Problem.DISK_FULL, Producers.DISK_FULL);
    }
  }

  /** Journals all that a commit after a restart needs, and returns the entry that names it. */
  long prepare(BranchId xid) {
    for (Send send : sends) {
      if (broker.publisher.needsJournal(send.message())
          && !send.destination().address().isTemporary()) {
        byte[] bytes = Arrays.copyOf(send.message().bytes(), send.message().length());
        own(
            broker.store.add(
                new Entry.Staged(
                    send.destination().address(),
                    send.sender().origin(),
                    send.sender().clientId(),
                    bytes)));
      }
    }
    List<Long> consumed = claims.stream().map(Claim::id).filter(id -> id > 0).toList();
    long prepared = broker.store.add(new Entry.Prepared(xid, List.copyOf(entries), consumed));
    own(prepared);
    return prepared;
  }

  void commit() {
    for (Send send : sends) {
      broker.publisher.publish(send.destination(), send.message(), send.sender(), true);
    }
    end(Claim::acknowledge);
  }

  void rollback() {
    end(Claim::fail);
  }

  private void end(Consumer<Claim> settle) {
    claims.forEach(settle);
    claims.clear();
    entries.forEach(broker.store::release);
    entries.clear();
    dropSends();
    overLimit = false;
  }

  private void dropSends() {
    for (Send send : sends) {
      send.destination().release();
      broker.heap.stage(-send.message().footprint());
      broker.heap.release(send.message());
    }
    sends.clear();
    journalBytes = 0;
  }
}

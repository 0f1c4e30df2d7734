package io.weft.node.broker;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.NamedSubscription;
import io.weft.node.destination.RefusedException;
import io.weft.node.queue.ClaimedDelivery;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import io.weft.node.store.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rebuilds a broker from what its journal holds. */
final class BrokerRecovery implements Store.Recovery, MessageQueue.History {
  private final Map<Long, MessageQueue> queues = new LinkedHashMap<>();
  private final Map<Long, Counted> failures = new HashMap<>();
  private final Map<Long, Staged> staged = new HashMap<>();
  private final Map<Long, Transaction> claimants = new HashMap<>();
  private final Map<Long, Owner> owners = new HashMap<>();
  private final Broker broker;

  private record Counted(long entry, int count) {}

  private record Staged(Address to, ClientIdentity sender, StoredMessage message) {}

  BrokerRecovery(Broker broker) {
    this.broker = broker;
  }

  @Override
  public void message(long id, long queue, byte[] bytes, int offset, int length) {
    MessageQueue target = queues.get(queue);
    if (target == null) {
      broker.store.release(id);
      return;
    }
    StoredMessage message = broker.heap.store(bytes, offset, length);
    target.add(message, id);
    broker.heap.release(message);
    broker.heap.cache().evict();
  }

  @Override
  public void entry(long id, Entry entry) throws IOException {
    try {
      restore(id, entry);
    } catch (RefusedException e) {
      throw new IOException(
          "The journal's entry " + id + " cannot be restored: " + Printable.reason(e), e);
    }
  }

  private void restore(long id, Entry entry) throws RefusedException {
    if (entry instanceof Entry.QueueDefined defined) {
      define(id, broker.destinations.queueToConsume(defined.address(), 0).queue());
    } else if (entry instanceof Entry.SubscriptionDefined defined) {
      NamedSubscription subscription =
          broker
              .destinations
              .subscriptions()
              .join(new ClientIdentity(0, defined.clientId()), defined.name(), defined.terms());
      define(id, subscription.queue());
      owners.put(id, subscription.owner());
    } else if (entry instanceof Entry.OwnedBy owned && owners.containsKey(owned.entry())) {
      Objects.requireNonNull(owners.get(owned.entry())).restore(id, owned);
    } else if (entry instanceof Entry.LastValueKey key && queues.get(key.queue()) != null) {
      MessageQueue queue = Objects.requireNonNull(queues.get(key.queue()));
      queue.keepLastValues(key.property());
      queue.records().restoreLastValueKey(id);
    } else if (entry instanceof Entry.Exposure exposure && queues.get(exposure.queue()) != null) {
      Objects.requireNonNull(queues.get(exposure.queue()))
          .records()
          .restoreExposure(id, exposure.upTo());
    } else if (entry instanceof Entry.Failures counted) {
      failures.put(counted.message(), new Counted(id, counted.count()));
    } else if (entry instanceof Entry.SessionMark producerSequence) {
      broker.store.sequences().restore(id, producerSequence);
    } else if (entry instanceof Entry.SessionLost producerSequence) {
      broker.store.sequences().restore(id, producerSequence);
    } else if (entry instanceof Entry.SessionsForgotten forgotten) {
      broker.store.sequences().restore(id, forgotten);
    } else if (entry instanceof Entry.Heuristic outcome) {
      owners.put(id, broker.branches.restore(id, outcome).owner);
    } else if (entry instanceof Entry.DuplicateId hash) {
      broker.router.duplicateIds().restore(id, hash);
    } else if (entry instanceof Entry.DeadLetterId hash) {
      broker
          .destinations
          .deadLetters()
          .handedIn()
          .restore(id, new Entry.DuplicateId(hash.high(), hash.low()));
    } else if (entry instanceof Entry.Staged send) {
      StoredMessage message = broker.heap.take(send.message(), 0, send.message().length);
      staged.put(
          id, new Staged(send.to(), new ClientIdentity(send.origin(), send.clientId()), message));
    } else if (entry instanceof Entry.Prepared prepared) {
      restorePrepared(id, prepared);
    } else {
      broker.store.release(id);
    }
  }

  private void define(long id, MessageQueue queue) {
    queue.records().restoreDefinition(id);
    queues.put(id, queue);
  }

  private void restorePrepared(long id, Entry.Prepared prepared) throws RefusedException {
    Transaction work = new Transaction(broker);
    for (long entry : prepared.staged()) {
      Staged send = staged.remove(entry);
      if (send != null) {
        work.add(broker.destinations.find(send.to()), send.message(), send.sender());
        broker.heap.release(send.message());
        work.own(entry);
      }
    }
    work.own(id);
    prepared.consumed().forEach(message -> claimants.put(message, work));
    owners.put(id, broker.branches.restore(prepared.xid(), work).owner);
  }

  /**
   * Called once the whole journal has been replayed. Entries that nothing refers to are released.
   */
  void finish() {
    broker.store.sequences().finishRecovery();
    queues.values().forEach(queue -> queue.finishRecovery(this));
    failures.values().forEach(counted -> broker.store.release(counted.entry()));
    staged.keySet().forEach(broker.store::release);
    staged.values().forEach(send -> broker.heap.release(send.message()));
  }

  @Override
  public long failuresEntry(long message) {
    Counted counted = failures.isEmpty() ? null : failures.get(message);
    return counted == null ? 0 : counted.entry();
  }

  @Override
  public int takeFailures(long message) {
    return Objects.requireNonNull(failures.remove(message)).count();
  }

  @Override
  public @Nullable Consumer<ClaimedDelivery> claimant(long message) {
    Transaction work = claimants.isEmpty() ? null : claimants.get(message);
    return work == null ? null : work::claim;
  }
}

package io.weft.node.broker;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Composite;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.NamedSubscription;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Router;
import io.weft.node.destination.SendTarget;
import io.weft.node.destination.Topic;
import io.weft.node.queue.ClaimedDelivery;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import io.weft.node.store.MessageOutline;
import io.weft.node.store.Owner;
import io.weft.node.store.Store;
import io.weft.node.transaction.Transaction;
import io.weft.node.transaction.TransactionCoordinator;
import io.weft.node.transaction.XaBranches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rebuilds a broker from what its journal holds. */
final class BrokerRecovery implements Store.Recovery, MessageQueue.History {
  private final Map<Long, MessageQueue> queues = new LinkedHashMap<>();
  private final Map<Long, Counted> failures = new HashMap<>();
  private final Map<Long, Staged> staged = new HashMap<>();
  private final Map<Long, Transaction> claimants = new HashMap<>();
  private final Map<Long, Owner> owners = new HashMap<>();

  /** The sends of prepared transactions, whose targets depend on placements that may come later. */
  private final List<Map.Entry<Transaction, Staged>> preparedSends = new ArrayList<>();

  private final Store store;
  private final MessageHeap heap;
  private final Router router;
  private final Destinations destinations;
  private final XaBranches branches;
  private final TransactionCoordinator coordinator;
  private final Supplier<Transaction> newTransaction;
  private long lastMentioned;

  private record Counted(long entry, int count) {}

  private record Staged(
      List<Address> parts, Address to, ClientIdentity sender, StoredMessage message) {}

  BrokerRecovery(
      Store store,
      MessageHeap heap,
      Router router,
      Destinations destinations,
      XaBranches branches,
      TransactionCoordinator coordinator,
      Supplier<Transaction> newTransaction) {
    this.coordinator = coordinator;
    this.store = store;
    this.heap = heap;
    this.router = router;
    this.destinations = destinations;
    this.branches = branches;
    this.newTransaction = newTransaction;
  }

  @Override
  public boolean message(long id, long queue, MessageOutline message) {
    MessageQueue target = queues.get(queue);
    if (target == null) {
      store.release(id);
      return true;
    }
    return target.addOutline(message, id);
  }

  @Override
  public void message(long id, long queue, byte[] bytes, int offset, int length) {
    StoredMessage message = heap.store(bytes, offset, length);
    Objects.requireNonNull(queues.get(queue)).add(message, id);
    heap.release(message);
    heap.cache().evict();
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
      define(id, destinations.queueToConsume(defined.address(), 0).queue());
    } else if (entry instanceof Entry.SubscriptionDefined defined) {
      subscribe(id, defined, destinations.topicToConsume(defined.topic(), 0));
    } else if (entry instanceof Entry.CompositeSubscriptionDefined defined) {
      subscribe(
          id,
          defined.subscription(),
          destinations.composite(defined.subscription().topic(), defined.parts()));
    } else if (entry instanceof Entry.QueueAttributes attributes
        && queues.get(attributes.queue()) != null) {
      destinations.restore(
          Objects.requireNonNull(queues.get(attributes.queue())).origin().address(),
          attributes,
          id);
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
      lastMentioned = Math.max(lastMentioned, counted.message());
    } else if (entry instanceof Entry.SessionMark producerSequence) {
      store.sequences().restore(id, producerSequence);
    } else if (entry instanceof Entry.SessionLost producerSequence) {
      store.sequences().restore(id, producerSequence);
    } else if (entry instanceof Entry.SessionsForgotten forgotten) {
      store.sequences().restore(id, forgotten);
    } else if (entry instanceof Entry.Heuristic outcome) {
      owners.put(id, branches.restore(id, outcome));
    } else if (entry instanceof Entry.DuplicateId hash) {
      router.duplicateIds().restore(id, hash);
    } else if (entry instanceof Entry.DeadLetterId hash) {
      destinations
          .deadLetters()
          .handedIn()
          .restore(id, new Entry.DuplicateId(hash.high(), hash.low()));
    } else if (entry instanceof Entry.Staged send) {
      stage(id, List.of(), send);
    } else if (entry instanceof Entry.CompositeStaged composite) {
      stage(id, composite.parts(), composite.send());
    } else if (entry instanceof Entry.Prepared prepared) {
      restorePrepared(id, prepared);
    } else {
      restoreOfPartitions(id, entry);
    }
  }

  private void restoreOfPartitions(long id, Entry entry) {
    if (entry instanceof Entry.Partitioned) {
      destinations.homes().placements().restorePartitioned();
    } else if (entry instanceof Entry.Placed placed) {
      owners.put(id, destinations.homes().placements().table().restore(id, placed));
    } else if (entry instanceof Entry.PlacedHere placed) {
      destinations.homes().placements().restore(id, placed);
    } else if (entry instanceof Entry.TransitDefined defined) {
      define(id, destinations.homes().transit(defined.target()).queue());
    } else if (entry instanceof Entry.Committed committed) {
      coordinator.restore(id, committed);
    } else if (entry instanceof Entry.Enlisted enlisted) {
      branches.restore(id, enlisted);
    } else {
      store.release(id);
    }
  }

  private void subscribe(long id, Entry.SubscriptionDefined defined, Topic topic)
      throws RefusedException {
    NamedSubscription subscription =
        destinations
            .subscriptions()
            .join(
                new ClientIdentity(0, defined.clientId()),
                defined.name(),
                defined.spec(),
                topic,
                false);
    define(id, subscription.queue());
    owners.put(id, subscription.owner());
  }

  private void stage(long id, List<Address> parts, Entry.Staged send) {
    StoredMessage message = heap.take(send.message(), 0, send.message().length);
    staged.put(
        id,
        new Staged(parts, send.to(), new ClientIdentity(send.origin(), send.clientId()), message));
  }

  private SendTarget targetOf(Staged send) throws RefusedException {
    List<Destination> parts = new ArrayList<>();
    for (Address part : send.parts()) {
      parts.add(destinations.homes().findToSend(part));
    }
    return parts.isEmpty()
        ? destinations.homes().findToSend(send.to())
        : new Composite(send.to(), parts);
  }

  private void define(long id, MessageQueue queue) {
    queue.records().restoreDefinition(id);
    queues.put(id, queue);
  }

  private void restorePrepared(long id, Entry.Prepared prepared) {
    Transaction work = newTransaction.get();
    for (long entry : prepared.staged()) {
      Staged send = staged.remove(entry);
      if (send != null) {
        preparedSends.add(Map.entry(work, send));
        work.own(entry);
      }
    }
    work.own(id);
    for (long message : prepared.consumed()) {
      claimants.put(message, work);
      lastMentioned = Math.max(lastMentioned, message);
    }
    owners.put(id, branches.restore(prepared.xid().toBranchId(), work));
  }

  /**
   * Called once the whole journal has been replayed. Entries that nothing refers to are released.
   */
  void finish() throws IOException {
    for (Map.Entry<Transaction, Staged> each : preparedSends) {
      Staged send = each.getValue();
      try {
        each.getKey().add(targetOf(send), send.message(), send.sender());
      } catch (RefusedException e) {
        throw new IOException(
            "A prepared transaction cannot be restored: " + Printable.reason(e), e);
      }
      heap.release(send.message());
    }
    store.sequences().finishRecovery();
    queues.values().forEach(queue -> queue.finishRecovery(this));
    failures.values().forEach(counted -> store.release(counted.entry()));
    staged.keySet().forEach(store::release);
    staged.values().forEach(send -> heap.release(send.message()));
  }

  @Override
  public long lastMentioned() {
    return lastMentioned;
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

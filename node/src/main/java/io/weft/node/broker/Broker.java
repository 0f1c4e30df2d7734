package io.weft.node.broker;

import io.weft.core.access.Caller;
import io.weft.core.protocol.ConnectionLimits;
import io.weft.core.protocol.LargeMessageAssembler;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Spin;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Router;
import io.weft.node.journal.Disk;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.Journal;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryAccount.Storage;
import io.weft.node.memory.MemoryUse;
import io.weft.node.queue.MessageHeap;
import io.weft.node.store.Store;
import io.weft.node.turn.Host;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All of a node's logic and state. It owns no thread, clock or socket: whoever drives it calls from
 * one thread at a time, begins and ends each turn on its {@link Scheduler}, and polls its peers
 * between.
 */
public final class Broker {
  /** About the heap that a queue, a subscription, or a topic with its log takes when empty. */
  private static final int DESTINATION_BYTES = 1200;

  private static final int BRANCH_BYTES = 800;

  final Scheduler scheduler;
  final MemoryAccount account;
  final MessageHeap heap;
  final Destinations destinations;
  final Router publisher;
  final Store store;
  final XaBranches branches;
  final RequestGuard gate;

  /** Null on a single node. */
  final @Nullable ReplicaGroup group;

  final TemporaryDestinations temporaries;
  final Map<Long, ClientConnection> byOrigin = new HashMap<>();
  final ProducerCredits producerCredits;
  final InboundMemory inboundMemory;
  final Reply.Opened terms;
  private final long givenTransactionLimit;
  final Set<String> clientIds = new HashSet<>();
  final Set<ClientConnection> peers = new LinkedHashSet<>();
  long peersAccepted;

  /**
   * Makes a broker, from what its journal holds if it has a disk.
   *
   * @param incarnation a random number that names this run of the node
   */
  public Broker(Settings settings, Host host, long incarnation, @Nullable Disk disk)
      throws IOException {
    this(settings, host, incarnation, disk == null ? null : Journal.on(disk, settings), null);
  }

  /** A replica's broker has its group's entries while it leads, and otherwise none. */
  public Broker(
      Settings settings,
      Host host,
      long incarnation,
      EntryStore.@Nullable Source entries,
      @Nullable ReplicaGroup group)
      throws IOException {
    this.group = group;
    store = new Store(host, group != null);
    scheduler = new Scheduler(host);

    Storage storage = entries == null ? Storage.NONE : Storage.JOURNAL;
    account = new MemoryAccount(smallestHeap(), group == null ? storage : Storage.REPLICAS);

    account.watchJournal(store::heapBytes);
    heap = new MessageHeap(account, orShareOfHeap(settings.get(NodeSettings.MEMORY_LIMIT), 3));
    givenTransactionLimit = settings.get(NodeSettings.TRANSACTION_LIMIT);
    destinations = new Destinations(scheduler, heap, store, settings);
    publisher = destinations.publisher();
    temporaries = new TemporaryDestinations(destinations);
    branches = new XaBranches(this, settings.get(LimitSettings.MAX_TRANSACTIONS));
    gate = new RequestGuard(settings, account, destinations, branches);
    producerCredits = new ProducerCredits(Math.min(heap.limit() / 8, account.heap() / 24));
    inboundMemory =
        new InboundMemory(
            account,
            Math.max(
                Math.min(heap.limit() / 3, account.heap() / 9),
                2L * LargeMessageAssembler.FIRST_SIZE));
    if (entries != null) {
      BrokerRecovery restart = new BrokerRecovery(this);
      store.open(entries, host, restart);
      restart.finish();
    }
    terms =
        new Reply.Opened(
            incarnation,
            store.identity(),
            maxMessageSize(settings),
            RedeliveryPolicy.of(settings),
            ConnectionLimits.of(settings),
            "",
            0);
  }

  /** On its way through the node and its journal, a message is in the heap several times. */
  private int maxMessageSize(Settings settings) {
    long size = settings.get(NodeSettings.MAX_MESSAGE_SIZE);
    boolean given = settings.isGiven(NodeSettings.MAX_MESSAGE_SIZE);
    return (int) (given ? size : Math.min(size, orShareOfHeap(0, 8)));
  }

  private long orShareOfHeap(long given, int share) {
    return given > 0 ? given : account.heap() / share;
  }

  private long smallestHeap() {
    long own = scheduler.host().maxHeap();
    return group == null ? own : Math.min(own, group.smallestHeap());
  }

  long transactionLimit() {
    return orShareOfHeap(givenTransactionLimit, 6);
  }

  /** Whether it belongs to a replica that does not lead, and so may only give figures. */
  boolean isStandingBy() {
    return group != null && !store.isDurable();
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public long incarnation() {
    return terms.incarnation();
  }

  /**
   * Takes over a link. {@code onBlocked} runs when its peer has output that must wait for credit.
   */
  public ClientConnection accept(NodeLink link, Caller caller, Runnable onBlocked) {
    ClientConnection peer = new ClientConnection(this, link, caller, onBlocked);
    peers.add(peer);
    if (gate.isSwamped(peers.size())) {
      peer.disconnect("The node has no room for another connection (maxConnections)");
    }
    return peer;
  }

  /** Does the work that the turn has put off, and tells whether there was any. */
  public boolean endTurn() {
    int tasksRun = 0;
    do {
      tasksRun += scheduler.endTurn();
      heap.cache().evict();
    } while (producerCredits.feedStarved() || account.wakeNext() || store.flush());
    destinations.context().paging().pageOut();
    inboundMemory.endTurn();
    if (group != null
        && (!account.isDiskKeepingUp()
            || ((account.isContended() || inboundMemory.isContended()) && store.heapBytes() > 0))) {
      // A replica's journal frees its memory on another thread, and wakes nobody.
      scheduler.stayAwake();
    }
    return tasksRun > 0;
  }

  /** Whether the next turn must come within microseconds, though nothing may happen meanwhile. */
  public boolean isHoldingBack() {
    return store.isHeldBack();
  }

  /** How long a quiet link is worth polling: longer while its client may be waiting for a sync. */
  public long pollingNanos(long nanos) {
    return store.isBrisk(nanos) ? Spin.SYNC_LIMIT_NANOS : Spin.LIMIT_NANOS;
  }

  /** Housekeeping, to be called about once a second. */
  public void tick() {
    destinations.sweep();
    heap.trim();
    destinations.context().withdrawExposures();
    branches.tick();
    temporaries.tick();
    destinations.subscriptions().tick();
    store.tick();
    List.copyOf(peers).forEach(ClientConnection::tick);
    producerCredits.tick();
    recount();
  }

  /** Brings up to date the parts of the account that are not charged as they change. */
  void recount() {
    account.setHeap(smallestHeap());
    account.set(
        MemoryUse.DESTINATIONS,
        (long) destinations.count() * DESTINATION_BYTES + (long) branches.count() * BRANCH_BYTES);
    account.set(MemoryUse.SESSION_RECORDS, store.sequences().heapBytes());
    account.setOtherNodes(scheduler.host().shareHeap(account.kept()));
  }

  /** Ends every connection and frees the rings. Waiting messages stay. */
  public void disconnectAll(String reason) {
    List.copyOf(peers).forEach(peer -> peer.disconnect(reason));
    destinations.closeLogs();
    destinations.context().withdrawExposures();
  }

  /**
   * Keeps whatever happens from now on out of the journal, since its state is not to be trusted.
   */
  public void abandon() {
    store.abandon();
  }

  /** Frees the journal, once the host has no jobs left. */
  public void close() {
    store.close();
    destinations.close();
  }

  /** Tells the other nodes of the process that, though it has stopped, it keeps its messages. */
  public void keepCounting() {
    recount();
  }

  /** Whether it holds messages or transactions that a new broker would not have. */
  public boolean isIrreplaceable() {
    return !store.isDurable() && !(destinations.isBlank() && branches.isEmpty());
  }
}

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
 * one thread at a time, begins and ends each turn on its {@link Scheduler}, and polls the client
 * connections in between.
 */
public final class Broker {
  /** About the heap that a queue, a subscription, or a topic with its log takes when empty. */
  private static final int DESTINATION_BYTES = 1200;

  private static final int BRANCH_BYTES = 800;

  final Scheduler scheduler;
  final MemoryAccount account;
  final MessageHeap heap;
  final Destinations destinations;
  final Router router;
  final Store store;
  final XaBranches branches;
  final RequestGuard guard;

  /** Null on a single node. */
  final @Nullable ReplicaGroup group;

  final TemporaryDestinations temporaries;
  final Map<Long, ClientConnection> byOrigin = new HashMap<>();
  final ProducerCredits producerCredits;
  final InboundMemory inboundMemory;
  final Reply.Opened openReply;
  private final long givenTransactionLimit;
  final Set<String> clientIds = new HashSet<>();
  final Set<ClientConnection> connections = new LinkedHashSet<>();
  long connectionsAccepted;

  /**
   * Makes a broker, from what its journal holds if it has a disk.
   *
   * @param incarnation a random number that names this run of the node
   */
  public Broker(Settings settings, Host host, long incarnation, @Nullable Disk disk)
      throws IOException {
    this(settings, host, incarnation, disk == null ? null : Journal.on(disk, settings), null);
  }

  /**
   * Makes a broker on any store of entries. A replica passes its group's replicated journal while
   * it leads, and otherwise null.
   */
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
    router = destinations.publisher();
    temporaries = new TemporaryDestinations(destinations);
    branches = new XaBranches(this, settings.get(LimitSettings.MAX_TRANSACTIONS));
    guard = new RequestGuard(settings, account, destinations, branches);
    producerCredits = new ProducerCredits(Math.min(heap.limit() / 8, account.heap() / 24));
    inboundMemory =
        new InboundMemory(
            account,
            Math.max(
                Math.min(heap.limit() / 3, account.heap() / 9),
                2L * LargeMessageAssembler.FIRST_SIZE));
    if (entries != null) {
      BrokerRecovery recovery = new BrokerRecovery(this);
      store.open(entries, host, recovery);
      recovery.finish();
    }
    openReply =
        new Reply.Opened(
            incarnation,
            store.identity(),
            maxMessageSize(settings),
            RedeliveryPolicy.of(settings),
            ConnectionLimits.of(settings),
            "",
            0);
  }

  /**
   * The largest message to accept. The default is at most an eighth of the heap, because a message
   * is copied several times on its way through the node and its journal.
   */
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

  /** Whether this broker belongs to a replica that does not lead, and so only serves statistics. */
  boolean isStandingBy() {
    return group != null && !store.isDurable();
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public long incarnation() {
    return openReply.incarnation();
  }

  /**
   * Takes over a link. {@code onBlocked} runs when the connection has output that must wait for
   * credit.
   */
  public ClientConnection accept(NodeLink link, Caller caller, Runnable onBlocked) {
    ClientConnection connection = new ClientConnection(this, link, caller, onBlocked);
    connections.add(connection);
    if (guard.isSwamped(connections.size())) {
      connection.disconnect("The node has no room for another connection (maxConnections)");
    }
    return connection;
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
      // A replica's journal frees its memory on another thread and signals nothing, so poll.
      scheduler.stayAwake();
    }
    return tasksRun > 0;
  }

  /**
   * Whether the journal is holding a batch back for group commit. If so, the next turn must come
   * within microseconds, even if no event arrives.
   */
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
    List.copyOf(connections).forEach(ClientConnection::tick);
    producerCredits.tick();
    recount();
  }

  /** Brings up to date the parts of the memory account that are not charged as they change. */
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
    List.copyOf(connections).forEach(connection -> connection.disconnect(reason));
    destinations.closeLogs();
    destinations.context().withdrawExposures();
  }

  /**
   * Stops writing to the journal, because the broker has failed and its state cannot be trusted.
   */
  public void abandon() {
    store.abandon();
  }

  /** Closes the journal and the spill files. Call it once the host has no jobs left. */
  public void close() {
    store.close();
    destinations.close();
  }

  /**
   * Tells the other nodes of the process how much heap this broker still takes, since it keeps its
   * messages after its node has stopped.
   */
  public void keepCounting() {
    recount();
  }

  /**
   * Whether this broker has no journal and holds messages or transactions that a new one would
   * lack.
   */
  public boolean isIrreplaceable() {
    return !store.isDurable() && !(destinations.isBlank() && branches.isEmpty());
  }
}

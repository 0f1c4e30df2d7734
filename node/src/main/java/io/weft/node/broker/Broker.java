package io.weft.node.broker;

import io.weft.core.access.UserAccount;
import io.weft.core.protocol.ConnectionLimits;
import io.weft.core.protocol.LargeMessageAssembler;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Partitioning;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.settings.WaitSettings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Spin;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.admin.ReplicaGroup;
import io.weft.node.admin.SnapshotScope;
import io.weft.node.admin.Statistics;
import io.weft.node.audit.AuditLog;
import io.weft.node.connection.ClientConnection;
import io.weft.node.connection.ClientConnections;
import io.weft.node.connection.ConnectionContext;
import io.weft.node.connection.InboundMemory;
import io.weft.node.connection.ProducerCredits;
import io.weft.node.connection.RequestGuard;
import io.weft.node.connection.TemporaryDestinations;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Router;
import io.weft.node.direct.DirectPaths;
import io.weft.node.journal.Disk;
import io.weft.node.journal.EntryStore;
import io.weft.node.journal.Journal;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryAccount.Storage;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.placement.Placements;
import io.weft.node.policy.Policies;
import io.weft.node.policy.PolicyFile;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.Paging;
import io.weft.node.store.EntryOutliner;
import io.weft.node.store.SpillFile;
import io.weft.node.store.Store;
import io.weft.node.transaction.Transaction;
import io.weft.node.transaction.TransactionCoordinator;
import io.weft.node.transaction.XaBranches;
import io.weft.node.turn.Host;
import io.weft.node.turn.RepeatedJob;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
  final TransactionCoordinator coordinator;
  final RequestGuard guard;
  final ClientConnections connections = new ClientConnections();

  /** Null on a single node. */
  final @Nullable ReplicaGroup group;

  final Partitions partitions;
  private final PartitionServices services;
  private final Paging paging;
  private final TemporaryDestinations temporaries;
  private final ProducerCredits producerCredits;
  private final DirectPaths paths;
  private final InboundMemory inboundMemory;
  private final ConnectionContext forConnections;
  private final PolicyFile policyFile;
  private final RepeatedJob policyRefresh;
  private final long spinNanos;

  /**
   * Makes a broker, from what its journal holds if it has a disk.
   *
   * @param incarnation a random number that names this run of the node
   */
  public Broker(Settings settings, Host host, long incarnation, @Nullable Disk disk)
      throws IOException {
    this(
        settings,
        new PolicyFile(settings, AuditLog.NONE),
        AuditLog.NONE,
        host,
        incarnation,
        disk == null ? null : Journal.on(disk, settings, new EntryOutliner()),
        null,
        Partitions.ONE);
  }

  /**
   * Makes a broker on any store of entries. A replica passes its group's replicated journal while
   * it leads, and otherwise null.
   */
  public Broker(
      Settings settings,
      PolicyFile policyFile,
      AuditLog audit,
      Host host,
      long incarnation,
      EntryStore.@Nullable Source entries,
      @Nullable ReplicaGroup group,
      Partitions partitions)
      throws IOException {
    this.partitions = partitions;
    this.group = group;
    spinNanos = settings.get(WaitSettings.WAIT_STRATEGY);
    this.policyFile = policyFile;
    policyRefresh = new RepeatedJob(host, policyFile::refresh);
    store = new Store(host, group != null);
    scheduler = new Scheduler(host);

    account = newAccount(entries == null ? Storage.NONE : Storage.JOURNAL);
    heap = newHeap(settings);
    paging = newPaging(settings, host);
    router = new Router(scheduler, heap, store, settings.get(NodeSettings.ID_CACHE_SIZE));
    destinations = newDestinations(settings);
    temporaries = new TemporaryDestinations(destinations);
    long transactionLimit = settings.get(NodeSettings.TRANSACTION_LIMIT);
    Supplier<Transaction> newTransaction =
        () -> new Transaction(heap, store, router, paging, transactionLimit);
    coordinator =
        new TransactionCoordinator(
            store, account, partitions, connections::isConnected, incarnation);
    long mostBranches = settings.get(LimitSettings.MAX_TRANSACTIONS);
    branches = new XaBranches(store, newTransaction, coordinator, connections::tell, mostBranches);
    guard = new RequestGuard(settings, account, destinations, branches);
    producerCredits =
        new ProducerCredits(Math.min(heap.limit() / 8, account.heap() / 24), store, account);
    inboundMemory = new InboundMemory(account, inboundLimit());
    if (entries != null) {
      BrokerRecovery recovery =
          new BrokerRecovery(
              store, heap, router, destinations, branches, coordinator, newTransaction);
      store.open(entries, host, recovery);
      recovery.finish();
    }
    destinations.finishRecovery();
    services = new PartitionServices(this, newTransaction, audit, incarnation);

    Reply.Opened opened = opened(settings, incarnation);
    paths =
        new DirectPaths(scheduler, heap, store, opened, settings.get(NodeSettings.DIRECT_LIMIT));
    forConnections =
        new ConnectionContext(
            opened,
            scheduler,
            heap,
            store,
            router,
            destinations,
            temporaries,
            newTransaction,
            branches,
            coordinator,
            services.parts,
            services.search,
            services.locator,
            guard,
            services.clientIdGuard,
            services.remotePartGuard,
            audit,
            producerCredits,
            paths,
            inboundMemory,
            group,
            partitions,
            new Statistics(scheduler, partitions, group, new SnapshotBuilder(this)),
            this::recount);
  }

  private MemoryAccount newAccount(Storage ofSingleNode) {
    MemoryAccount made =
        new MemoryAccount(smallestHeap(), group == null ? ofSingleNode : Storage.REPLICAS);
    made.setRegions(scheduler.host().regions());
    made.watchJournal(store::heapBytes);
    return made;
  }

  private Destinations newDestinations(Settings settings) {
    return new Destinations(
        scheduler,
        heap,
        store,
        paging,
        router,
        settings,
        policyFile.current(),
        new Placements(store, account, partitions),
        () -> group != null && group.hasEarlierRelease());
  }

  private MessageHeap newHeap(Settings settings) {
    long limit = orShareOfHeap(settings.get(NodeSettings.MEMORY_LIMIT), 3);
    return new MessageHeap(account, limit, !settings.get(NodeSettings.USERS).isEmpty());
  }

  private Paging newPaging(Settings settings, Host host) {
    String folder = settings.get(NodeSettings.DATA);
    SpillFile file = folder.isEmpty() ? null : new SpillFile(host, folder);
    return new Paging(scheduler, heap, file, settings.get(NodeSettings.SPILL_LIMIT));
  }

  private long inboundLimit() {
    return Math.max(
        Math.min(heap.limit() / 3, account.heap() / 9), 2L * LargeMessageAssembler.FIRST_SIZE);
  }

  private Reply.Opened opened(Settings settings, long incarnation) {
    return new Reply.Opened(
        incarnation,
        store.identity(),
        maxMessageSize(settings),
        RedeliveryPolicy.of(settings),
        ConnectionLimits.of(settings),
        "",
        0,
        Partitioning.ONE);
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

  public Scheduler scheduler() {
    return scheduler;
  }

  /** Has these users' limits hold for the messages that the node repeats. Any thread may call. */
  public void setUsers(Users users) {
    router.admission().setUsers(users);
  }

  public AuditLog audit() {
    return forConnections.audit();
  }

  public long incarnation() {
    return forConnections.opened().incarnation();
  }

  /** The statistics of this partition, unsorted. */
  public NodeSnapshot snapshot() {
    return new SnapshotBuilder(this).snapshot();
  }

  /** The statistics of all partitions, unsorted. They may come in a later turn. */
  public CompletableFuture<NodeSnapshot> gather(SnapshotScope scope) {
    CompletableFuture<NodeSnapshot> whole = new CompletableFuture<>();
    forConnections
        .statistics()
        .gather(scope, UserAccount.TRUSTED, whole::complete, whole::completeExceptionally);
    return whole;
  }

  /**
   * Takes over a link. {@code onBlocked} runs when the connection has output that must wait for
   * credit.
   */
  public ClientConnection accept(NodeLink link, Caller caller, Runnable onBlocked) {
    return connections.accept(forConnections, link, caller, onBlocked);
  }

  /** Carries out another partition's call, and answers it once, now or later. */
  public void onPartitionCall(PartitionCall call, Consumer<Reply> answer) {
    if (call instanceof PartitionCall.Describe describe) {
      forConnections.statistics().describe(describe, answer);
    } else if (forConnections.isFollower()) {
      answer.accept(Partitions.unreachable(partitions.self(), "this replica does not lead it"));
    } else {
      services.handle(call, answer);
    }
  }

  /** Does the work that the turn has put off, and tells whether there was any. */
  public boolean endTurn() {
    int tasksRun = 0;
    do {
      tasksRun += scheduler.endTurn();
      heap.cache().evict();
    } while (producerCredits.feedStarved() || account.wakeNext() || store.flush());
    paging.pageOut();
    inboundMemory.endTurn();
    if (group != null
        && (!account.isDiskKeepingUp()
            || ((account.isContended() || inboundMemory.isContended()) && store.heapBytes() > 0))) {
      // A replica's journal frees its memory on another thread and signals nothing, so poll.
      scheduler.stayAwake();
    }
    if (store.isDeferring()) {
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
    return store.areSyncsFast(nanos) ? Math.max(Spin.SYNC_LIMIT_NANOS, spinNanos) : spinNanos;
  }

  /** Housekeeping, to be called about once a second. */
  public void tick() {
    refreshPolicies();
    paging.tick();
    destinations.sweep();
    heap.trim();
    destinations.withdrawExposures();
    branches.tick();
    if (!forConnections.isFollower()) {
      services.tick();
    }
    temporaries.tick();
    destinations.subscriptions().tick();
    store.tick();
    connections.tick();
    producerCredits.tick();
    paths.tick();
    recount();
  }

  private void refreshPolicies() {
    Policies current = policyFile.current();
    if (!current.equals(destinations.policies())) {
      destinations.setPolicies(current);
      connections.onPolicies();
    }
    if (policyFile.exists()) {
      policyRefresh.startUnlessRunning();
    }
  }

  /** Brings up to date the parts of the memory account that are not charged as they change. */
  private void recount() {
    account.setHeap(smallestHeap());
    account.set(
        MemoryUse.DESTINATIONS,
        (long) destinations.count() * DESTINATION_BYTES + (long) branches.count() * BRANCH_BYTES);
    account.set(MemoryUse.SESSION_RECORDS, store.sequences().heapBytes());
    account.setOtherNodes(scheduler.host().shareHeap(account.kept()));
  }

  /** Ends every connection and frees the rings. Waiting messages stay. */
  public void disconnectAll(String reason) {
    store.stopDeferring();
    connections.disconnectAll(reason);
    destinations.closeLogs();
    destinations.withdrawExposures();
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
    paging.close();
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
    return !store.isDurable()
        && !(router.duplicateIds().isEmpty() && destinations.isBlank() && branches.isEmpty());
  }
}

package io.weft.node.transaction;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.node.destination.RefusedException;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import io.weft.node.partition.PartId;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.Replies;
import io.weft.node.partition.TransactionId;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * Decides the transactions across partitions whose outcome is recorded here. A commit is journalled
 * with this partition's own work, and kept until every part has it on disk. A transaction without
 * such a record counts as rolled back, so whoever is told that must see to it that no commit
 * follows. For the node's thread.
 */
public final class TransactionCoordinator {
  private static final int MOST_IN_A_CALL = 4096;

  /** About the heap that a decision takes. */
  private static final int DECISION_BYTES = 240;

  private final Map<TransactionId, Decision> commits = new LinkedHashMap<>();

  /** The XA transactions that have parts, and are open or prepared. */
  private final Set<TransactionId> undecided = new HashSet<>();

  /** For each connection, the number up to which its transactions can no longer commit. */
  private final Map<Long, Long> abortedOfClients = new HashMap<>();

  /** The same for the shipments from each run of a partition. */
  private final Map<Long, Long> abortedShipments = new HashMap<>();

  private final Set<Integer> beingTold = new HashSet<>();
  private final Store store;
  private final MemoryAccount account;
  private final Partitions partitions;
  private final LongPredicate isConnected;
  private final long incarnation;
  private long enlisted;

  private static final class Decision {
    final long entry;
    final Set<Integer> untold;
    boolean isSynced;

    Decision(long entry, List<Integer> partitions) {
      this.entry = entry;
      untold = new TreeSet<>(partitions);
    }
  }

  /** {@code isConnected} tells whether the connection with an id is open here. */
  public TransactionCoordinator(
      Store store,
      MemoryAccount account,
      Partitions partitions,
      LongPredicate isConnected,
      long incarnation) {
    this.store = store;
    this.account = account;
    this.partitions = partitions;
    this.isConnected = isConnected;
    this.incarnation = incarnation;
  }

  /** Refuses a partition that cannot have a part. */
  public void checkPartition(int partition) throws RefusedException {
    Parts.checkPartition(partition, partitions);
  }

  /** Refuses a local transaction or a shipment whose parts may have been told of a rollback. */
  public void checkNotAborted(TransactionId id) throws RefusedException {
    Map<Long, Long> aborted =
        id.kind() == TransactionId.Kind.LOCAL ? abortedOfClients : abortedShipments;
    if (id.number() <= aborted.getOrDefault(id.origin(), Long.MIN_VALUE)
        || commits.containsKey(id)) {
      throw new RefusedException(
          ErrorCode.ROLLED_BACK,
          "The transaction was rolled back: another partition lost its link to the client, or waited too long for the commit");
    }
  }

  /** Records a commit in this turn, for the parts in these partitions. */
  public void commit(TransactionId id, List<Integer> parts) {
    undecided.remove(id);
    if (!parts.isEmpty()) {
      Decision decision = keep(store.add(new Entry.Committed(id, parts)), id, parts);
      store.whenSynced(() -> decision.isSynced = true);
    }
  }

  private Decision keep(long entry, TransactionId id, List<Integer> parts) {
    Decision decision = new Decision(entry, parts);
    commits.put(id, decision);
    account.charge(MemoryUse.DECISIONS, DECISION_BYTES);
    return decision;
  }

  public void restore(long entry, Entry.Committed committed) {
    keep(entry, committed.transaction(), committed.partitions()).isSynced = true;
  }

  /** Begins an XA transaction that has parts. */
  Enlistment begin() {
    return resume(new TransactionId(TransactionId.Kind.XA, incarnation, ++enlisted), List.of());
  }

  Enlistment resume(TransactionId id, List<Integer> parts) {
    undecided.add(id);
    return new Enlistment(id, partitions.self(), parts, store, this::end);
  }

  private void end(Enlistment ended, boolean isCommitted) {
    undecided.remove(ended.id);
    if (isCommitted) {
      commit(ended.id, ended.partitions());
    }
  }

  /**
   * Has the parts of an XA transaction prepared, and answers with a failure or {@link Reply.Done}.
   */
  public void prepareParts(Enlistment transaction, Consumer<Reply> answer) {
    Replies.gather(
        transaction.seal().entrySet(),
        (each, onReply) ->
            partitions.call(
                each.getKey(), new PartitionCall.PrepareParts(each.getValue()), onReply),
        replies -> answer.accept(Replies.failureOr(replies, Reply.DONE)));
  }

  /**
   * Tells the parts of an XA transaction its outcome, if it has one, as soon as that is synced.
   * Then runs an action, whether or not they have answered.
   */
  public void tellParts(Enlistment transaction, Runnable then) {
    boolean isOver = !undecided.contains(transaction.id);
    PartitionCall call =
        new PartitionCall.Settle(List.of(transaction.id), transaction.isCommitted());
    store.whenSynced(
        () ->
            Replies.gather(
                isOver ? transaction.partitions() : List.of(),
                (partition, onReply) -> partitions.call(partition, call, onReply),
                replies -> then.run()));
  }

  /** The outcomes of these parts, which may be told after a sync. */
  public Reply outcomes(List<BranchId> xids) {
    List<BranchId> open = new ArrayList<>();
    List<BranchId> committed = new ArrayList<>();
    List<BranchId> rolledBack = new ArrayList<>();
    for (BranchId xid : xids) {
      PartId part = Objects.requireNonNull(PartId.of(xid));
      if (commits.containsKey(part.transaction())) {
        committed.add(xid);
      } else if (undecided.contains(part.transaction())) {
        open.add(xid);
      } else {
        abort(part);
        rolledBack.add(xid);
      }
    }
    return new Reply.InDoubt(open, committed, rolledBack);
  }

  /**
   * A client commits only over the link that it had here before it prepared its parts. So if it is
   * not connected, no commit can come.
   */
  private void abort(PartId part) {
    TransactionId id = part.transaction();
    if (part.kind() == TransactionId.Kind.SHIPMENT) {
      abortedShipments.merge(id.origin(), id.number(), Math::max);
    } else if (part.kind() == TransactionId.Kind.LOCAL && isConnected.test(id.origin())) {
      abortedOfClients.merge(id.origin(), id.number(), Math::max);
    }
  }

  /** Tells the parts of their commits. Call it about once a second. */
  public void tick() {
    abortedOfClients.keySet().removeIf(origin -> !isConnected.test(origin));
    commits.values().stream()
        .flatMap(each -> each.untold.stream())
        .distinct()
        .toList()
        .forEach(this::tell);
  }

  private void tell(int partition) {
    List<TransactionId> due =
        commits.entrySet().stream()
            .filter(each -> each.getValue().isSynced && each.getValue().untold.contains(partition))
            .map(Map.Entry::getKey)
            .limit(MOST_IN_A_CALL)
            .toList();
    if (due.isEmpty() || !beingTold.add(partition)) {
      return;
    }
    partitions.call(
        partition,
        new PartitionCall.Settle(due, true),
        reply -> {
          beingTold.remove(partition);
          if (reply instanceof Reply.Done) {
            due.forEach(id -> onTold(id, partition));
            if (due.size() == MOST_IN_A_CALL) {
              tell(partition);
            }
          }
        });
  }

  private void onTold(TransactionId id, int partition) {
    Decision decision = Objects.requireNonNull(commits.get(id));
    decision.untold.remove(partition);
    if (decision.untold.isEmpty()) {
      commits.remove(id);
      store.release(decision.entry);
      account.charge(MemoryUse.DECISIONS, -DECISION_BYTES);
    }
  }
}

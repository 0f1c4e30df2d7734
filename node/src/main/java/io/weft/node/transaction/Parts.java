package io.weft.node.transaction;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.PartId;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.Replies;
import io.weft.node.partition.TransactionId;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;

/**
 * This partition's parts in transactions that others decide. A part is an XA branch that no
 * application's manager sees. Its coordinator tells it of a commit, and a part that has lost its
 * client or has waited long asks, so none stays in doubt while its coordinator runs. For the node's
 * thread.
 */
public final class Parts {
  /** How long a client that is connected has to decide. Asking rolls its transaction back. */
  private static final int LOCAL_TICKS = 120;

  /** Asking about an XA transaction changes nothing. */
  private static final int XA_TICKS = 2;

  private static final int MOST_IN_A_CALL = 4096;

  private final Set<Integer> beingAsked = new HashSet<>();
  private final XaBranches branches;
  private final Store store;
  private final Partitions partitions;
  private final Supplier<Transaction> newTransaction;
  private final long incarnation;
  private long shipments;

  public Parts(
      XaBranches branches,
      Store store,
      Partitions partitions,
      Supplier<Transaction> newTransaction,
      long incarnation) {
    this.branches = branches;
    this.store = store;
    this.partitions = partitions;
    this.newTransaction = newTransaction;
    this.incarnation = incarnation;
  }

  /**
   * Prepares a session's local transaction, which has been checked, as a part.
   *
   * @param addClaims gives the part what the session has consumed
   */
  public BranchId prepareLocal(
      Request.PreparePart call,
      SessionTransactions session,
      ClientIdentity client,
      Consumer<Transaction> addClaims)
      throws RefusedException {
    BranchId xid = ofLocal(client, call.number(), call.coordinator());
    checkPartition(call.coordinator(), partitions);
    if (branches.existing(xid) != null) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "The transaction " + xid + " cannot be prepared here");
    }
    branches.checkRoomForPart();
    Transaction work = session.replaceLocal(newTransaction.get());
    addClaims.accept(work);
    XaBranch part = branches.add(xid, work);
    part.origins.add(client.id());
    part.owner.claim(client.account().name());
    part.prepare();
    return xid;
  }

  /** Refuses a partition that does not exist, and any on a node that has only one. */
  static void checkPartition(int partition, Partitions partitions) throws RefusedException {
    if (partitions.count() == 1 || partition < 0 || partition >= partitions.count()) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "There is no other partition " + partition);
    }
  }

  /** The id of a part in one of a connection's local transactions. */
  public static BranchId ofLocal(ClientIdentity client, long number, int coordinator) {
    TransactionId transaction = new TransactionId(TransactionId.Kind.LOCAL, client.id(), number);
    return new PartId(transaction, coordinator, 0).toBranchId();
  }

  /** Prepares the removal of a batch from a transit queue. */
  public PartId prepareShipment(int coordinator, Consumer<Transaction> addClaims) {
    PartId id =
        new PartId(
            new TransactionId(TransactionId.Kind.SHIPMENT, incarnation, ++shipments),
            coordinator,
            0);
    Transaction work = newTransaction.get();
    addClaims.accept(work);
    branches.add(id.toBranchId(), work).prepare();
    return id;
  }

  /** Prepares the parts that sessions have started and ended for an XA branch. */
  public void prepare(PartitionCall.PrepareParts call) throws RefusedException {
    try {
      for (BranchId xid : call.parts()) {
        XaBranch part = branches.existing(xid);
        if (part == null || !part.prepared) {
          branches.finishable(xid).prepare();
        }
      }
    } catch (XAException e) {
      // A part is unknown if its partition has restarted, or has a new leader.
      boolean isLost =
          e.errorCode == XAException.XAER_NOTA || e.errorCode == XAException.XA_RBCOMMFAIL;
      throw new RefusedException(
          isLost ? ErrorCode.LINK_LOST : ErrorCode.ROLLED_BACK, Printable.reason(e));
    }
  }

  /** Ends a part, unless it has ended. */
  public void finish(BranchId xid, boolean commit) {
    XaBranch part = branches.existing(xid);
    if (part != null && part.part != null) {
      branches.finish(part, commit && part.prepared);
      store.onUnawaitedCommit();
    }
  }

  /**
   * Commits a part, unless it has ended, on the word of its client. That client does not wait for
   * {@code onSynced}.
   */
  public void commitForClient(BranchId xid, Runnable onSynced) {
    store.commitPart(
        () -> {
          finish(xid, true);
          store.whenSynced(onSynced);
        });
  }

  /** Ends the parts of these transactions, in the order in which they began. */
  public void settle(PartitionCall.Settle call) {
    Set<TransactionId> decided = Set.copyOf(call.transactions());
    for (XaBranch each : branches.parts()) {
      if (decided.contains(idOf(each).transaction())) {
        finish(each.xid, call.commit());
      }
    }
  }

  private static PartId idOf(XaBranch part) {
    return Objects.requireNonNull(part.part);
  }

  /** Has the coordinator asked about a part, since it has not said that it took the shipment. */
  public void doubt(PartId id) {
    XaBranch part = branches.existing(id.toBranchId());
    if (part != null) {
      part.isAbandoned = true;
    }
  }

  /** Call it about once a second. */
  public void tick() {
    branches.parts().forEach(part -> part.ticks++);
    askCoordinators();
  }

  /** Asks for the outcomes that nobody may be about to tell. */
  public void askCoordinators() {
    Map<Integer, List<BranchId>> due = new TreeMap<>();
    for (XaBranch each : branches.parts()) {
      PartId id = idOf(each);
      if (each.isAbandoned
          || each.ticks > (id.kind() == TransactionId.Kind.XA ? XA_TICKS : LOCAL_TICKS)) {
        due.computeIfAbsent(id.coordinator(), any -> new ArrayList<>()).add(each.xid);
      }
    }
    due.forEach(
        (coordinator, xids) -> {
          if (coordinator >= 0 && coordinator < partitions.count() && beingAsked.add(coordinator)) {
            Replies.gather(
                IntStream.range(0, (xids.size() - 1) / MOST_IN_A_CALL + 1).boxed().toList(),
                (page, onReply) ->
                    ask(
                        coordinator,
                        xids.stream()
                            .skip((long) page * MOST_IN_A_CALL)
                            .limit(MOST_IN_A_CALL)
                            .toList(),
                        onReply),
                replies -> beingAsked.remove(coordinator));
          }
        });
  }

  private void ask(int coordinator, List<BranchId> xids, Consumer<Reply> onReply) {
    partitions.call(
        coordinator,
        new PartitionCall.Outcomes(xids),
        reply -> {
          if (reply instanceof Reply.InDoubt outcomes) {
            outcomes.committed().forEach(xid -> finish(xid, true));
            outcomes.rolledBack().forEach(xid -> finish(xid, false));
          }
          onReply.accept(reply);
        });
  }
}

package io.weft.node.transaction;

import io.weft.core.access.Right;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.PartId;
import io.weft.node.partition.TransactionId;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import io.weft.node.store.Store;
import io.weft.node.transaction.XaBranch.Doom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The node's XA transaction branches. A call that is out of sequence changes nothing. */
public final class XaBranches {

  private final Map<BranchId, XaBranch> byId = new LinkedHashMap<>();
  private final Store store;
  private final Supplier<Transaction> newTransaction;
  private final ObjLongConsumer<Reply> clients;
  private final TransactionCoordinator coordinator;
  private final long limit;

  /**
   * Makes an empty table.
   *
   * @param clients sends a notification to the connection with an id, if that is connected
   * @param limit the most branches at once
   */
  public XaBranches(
      Store store,
      Supplier<Transaction> newTransaction,
      TransactionCoordinator coordinator,
      ObjLongConsumer<Reply> clients,
      long limit) {
    this.coordinator = coordinator;
    this.store = store;
    this.newTransaction = newTransaction;
    this.clients = clients;
    this.limit = limit;
  }

  private XaBranch find(BranchId xid) throws XAException {
    XaBranch branch = byId.get(xid);
    if (branch == null) {
      throw XaBranch.error(XAException.XAER_NOTA, xid, "is unknown");
    }
    return branch;
  }

  @Nullable XaBranch existing(BranchId xid) {
    return byId.get(xid);
  }

  /** The branches that are {@link Parts}, oldest first. */
  List<XaBranch> parts() {
    return byId.values().stream().filter(branch -> branch.part != null).toList();
  }

  void checkRoomForPart() throws RefusedException {
    if (byId.size() >= limit) {
      throw new RefusedException(
          ErrorCode.ROLLED_BACK,
          "The transaction was rolled back: it is past the node's limit of "
              + limit
              + " open ones (maxTransactions)");
    }
  }

  XaBranch add(BranchId xid, Transaction work) {
    XaBranch part = new XaBranch(store, clients, xid, work, 0);
    byId.put(xid, part);
    return part;
  }

  void finish(XaBranch part, boolean commit) {
    if (commit) {
      part.commit();
    } else {
      part.doom(Doom.ASKED);
    }
    byId.remove(part.xid);
  }

  /** Returns the id under which a branch may have a further part in a partition. */
  public BranchId enlist(BranchId xid, int partition) throws XAException, RefusedException {
    XaBranch branch = find(xid);
    branch.checkOpen();
    coordinator.checkPartition(partition);
    Enlistment enlistment = branch.enlistment == null ? coordinator.begin() : branch.enlistment;
    branch.enlistment = enlistment;
    BranchId part = enlistment.add(partition);
    if (part == null) {
      throw XaBranch.error(XAException.XAER_PROTO, xid, "is being prepared, or has too many parts");
    }
    return part;
  }

  /** A branch's parts in other partitions, or null if it has none or does not exist. */
  public @Nullable Enlistment enlistmentOf(BranchId xid) {
    XaBranch branch = byId.get(xid);
    return branch == null ? null : branch.enlistment;
  }

  /** Throws unless a branch could be prepared now, as far as this partition goes. */
  public void checkFinishable(BranchId xid) throws XAException, RefusedException {
    finishable(xid);
  }

  /** Refuses a call about another user's branch. */
  public void checkOwner(Request.Transacting request, ClientIdentity client)
      throws RefusedException {
    if (request instanceof Request.OfBranch call) {
      checkKind(call);
      XaBranch branch = byId.get(call.xid());
      if (branch != null && !mayUse(client, branch)) {
        throw client.forbid(
            "may not use the transaction " + branch.xid + ", which is another user's");
      }
    }
  }

  /** A client works in a part, and passes on its outcome, but only its coordinator prepares it. */
  private static void checkKind(Request.OfBranch call) throws RefusedException {
    PartId part = PartId.of(call.xid());
    boolean isForParts =
        call instanceof Request.FinishPart
            ? part != null && part.kind() != TransactionId.Kind.SHIPMENT
            : part == null
                || (part.kind() == TransactionId.Kind.XA
                    && (call instanceof Request.XaStart || call instanceof Request.XaEnd));
    if (!isForParts) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE,
          "The call is not for the transaction "
              + call.xid()
              + ": Xids of that format are the node's own");
    }
  }

  /** Whether a branch exists, and belongs to another user than this client's. */
  public boolean isAnotherUsers(BranchId xid, ClientIdentity client) {
    XaBranch branch = byId.get(xid);
    return branch != null && !branch.owner.is(client.account().name());
  }

  private static boolean mayUse(ClientIdentity client, XaBranch branch) {
    return branch.owner.is(client.account().name()) || client.account().hasEverywhere(Right.MANAGE);
  }

  public void start(Request.XaStart start, SessionTransactions session, ClientIdentity client)
      throws XAException {
    BranchId xid = start.xid();
    if (session.branch != null) {
      throw XaBranch.error(XAException.XAER_PROTO, xid, "cannot start in a session that is in one");
    }
    XaBranch branch =
        start.flags() == XAResource.TMNOFLAGS ? create(xid, start.timeoutSeconds()) : find(xid);
    branch.start(session, client.id(), start.flags());
    branch.owner.claim(client.account().name());
  }

  private XaBranch create(BranchId xid, int timeoutSeconds) throws XAException {
    if (byId.containsKey(xid)) {
      throw XaBranch.error(XAException.XAER_DUPID, xid, "already exists");
    }
    if (byId.size() >= limit) {
      throw XaBranch.error(
          XAException.XAER_RMERR,
          xid,
          "is past the node's limit of " + limit + " open ones (maxTransactions)");
    }
    XaBranch branch = new XaBranch(store, clients, xid, newTransaction.get(), timeoutSeconds);
    byId.put(xid, branch);
    return branch;
  }

  /** Ends the work that a session has suspended in a branch. */
  public void endSuspended(BranchId xid, SessionTransactions session, int flags)
      throws XAException {
    find(xid).endSuspended(session, flags);
  }

  /** Ends the work of a session that has been closed since it was in the branch. */
  public void endForClosedSession(BranchId xid, int flags) throws XAException {
    find(xid).end(flags);
  }

  /** Returns the branch's vote. */
  public int prepare(BranchId xid) throws XAException, RefusedException {
    XaBranch branch = finishable(xid);
    if (branch.work.isEmpty() && branch.watchers.isEmpty() && branch.enlistment == null) {
      byId.remove(xid);
      return XAResource.XA_RDONLY;
    }
    branch.prepare();
    return XAResource.XA_OK;
  }

  /** Finds a branch, and checks that it can be prepared or committed in one phase. */
  XaBranch finishable(BranchId xid) throws XAException, RefusedException {
    XaBranch branch = find(xid);
    if (!branch.prepared && (branch.isDoomed() || branch.work.isOverLimit())) {
      branch.doom(Doom.TOO_LARGE);
      byId.remove(xid);
    }
    branch.checkOpen();
    branch.checkEnded();
    branch.work.check();
    return branch;
  }

  /**
   * Commits a branch in one phase. {@code onDecided} runs once the commit is certain, before any of
   * its work is published.
   */
  public void commitInOnePhase(BranchId xid, Runnable onDecided)
      throws XAException, RefusedException {
    XaBranch branch = finishable(xid);
    onDecided.run();
    branch.commit();
    byId.remove(xid);
  }

  /** Commits a prepared branch. {@code onDecided} runs as for {@link #commitInOnePhase}. */
  public void commit(BranchId xid, Runnable onDecided) throws XAException {
    XaBranch branch = findInDoubt(xid);
    onDecided.run();
    branch.commit();
    byId.remove(xid);
  }

  private XaBranch findInDoubt(BranchId xid) throws XAException {
    XaBranch branch = find(xid);
    branch.checkUndecided();
    if (!branch.prepared) {
      throw XaBranch.error(XAException.XAER_PROTO, xid, "is not prepared");
    }
    return branch;
  }

  /**
   * Completes a prepared branch heuristically. Repeating the same decision does nothing, so that
   * the call can be retried.
   */
  public void decide(BranchId xid, boolean commit) throws XAException {
    if (!find(xid).wasDecided(commit)) {
      findInDoubt(xid).decide(commit);
    }
  }

  public void forget(BranchId xid) throws XAException {
    XaBranch branch = find(xid);
    if (!branch.isHeuristic()) {
      throw XaBranch.error(XAException.XAER_NOTA, xid, "was not completed heuristically");
    }
    branch.forget();
    byId.remove(xid);
  }

  /**
   * Rolls back a branch. A transaction manager may do so while it is still in use; its sessions
   * find out when they end it.
   */
  public void rollback(BranchId xid) throws XAException {
    XaBranch branch = find(xid);
    branch.checkUndecided();
    branch.doom(Doom.ASKED);
    byId.remove(xid);
  }

  /** A user's prepared and heuristically completed branches, or for a manager everyone's. */
  Reply.InDoubt inDoubt(String user, boolean isManager) {
    Predicate<XaBranch> isShown =
        branch -> branch.part == null && (isManager || branch.owner.is(user));
    return new Reply.InDoubt(
        list(isShown.and(branch -> branch.prepared && !branch.isHeuristic())),
        list(isShown.and(branch -> branch.wasDecided(true))),
        list(isShown.and(branch -> branch.wasDecided(false))));
  }

  private List<BranchId> list(Predicate<XaBranch> wanted) {
    return byId.values().stream().filter(wanted).map(branch -> branch.xid).toList();
  }

  /** Recovers a prepared branch, and returns its owner for a later entry to name. */
  public Owner restore(BranchId xid, Transaction work) {
    return addPrepared(xid, work).owner;
  }

  private XaBranch addPrepared(BranchId xid, Transaction work) {
    XaBranch branch = add(xid, work);
    branch.prepared = true;
    branch.isAbandoned = true;
    return branch;
  }

  /** The same, for a branch that an operator has completed. */
  public Owner restore(long entry, Entry.Heuristic outcome) {
    XaBranch branch = addPrepared(outcome.xid().toBranchId(), newTransaction.get());
    branch.keep(entry, outcome);
    return branch.owner;
  }

  /** Gives a recovered branch its parts. */
  public void restore(long entry, Entry.Enlisted enlisted) {
    Enlistment enlistment = coordinator.resume(enlisted.transaction(), enlisted.partitions());
    enlistment.restore(entry);
    Objects.requireNonNull(byId.get(enlisted.xid().toBranchId())).enlistment = enlistment;
  }

  /** Notes that a connection has ended, and so will tell its parts no outcome. */
  public void abandonParts(long origin) {
    for (XaBranch branch : byId.values()) {
      branch.isAbandoned |= branch.origins.contains(origin);
    }
  }

  /** Rolls back what a lost connection had not prepared. */
  public void lose(long origin) {
    for (XaBranch branch : byId.values()) {
      if (!branch.prepared && branch.origins.contains(origin)) {
        branch.doom(Doom.LINK_LOST);
      }
    }
  }

  public void tick() {
    byId.values().removeIf(XaBranch::tick);
  }

  public int count() {
    return byId.size();
  }

  public boolean isEmpty() {
    return byId.isEmpty();
  }
}

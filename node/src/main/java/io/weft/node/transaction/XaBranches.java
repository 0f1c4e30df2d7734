package io.weft.node.transaction;

import io.weft.core.access.Right;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import io.weft.node.store.Store;
import io.weft.node.transaction.XaBranch.Doom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** The node's XA transaction branches. A call that is out of sequence changes nothing. */
public final class XaBranches {

  private final Map<BranchId, XaBranch> byId = new LinkedHashMap<>();
  private final Store store;
  private final Supplier<Transaction> newTransaction;
  private final ObjLongConsumer<Reply> clients;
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
      ObjLongConsumer<Reply> clients,
      long limit) {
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

  /** Refuses a call about another user's branch. */
  public void checkOwner(Request.Transacting request, ClientIdentity client)
      throws RefusedException {
    if (request instanceof Request.OfBranch call) {
      XaBranch branch = byId.get(call.xid());
      if (branch != null && !mayUse(client, branch)) {
        throw client.forbid(
            "may not use the transaction " + branch.xid + ", which is another user's");
      }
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
    if (branch.work.isEmpty() && branch.watchers.isEmpty()) {
      byId.remove(xid);
      return XAResource.XA_RDONLY;
    }
    branch.owner.write(store, branch.work.prepare(xid));
    branch.prepared = true;
    return XAResource.XA_OK;
  }

  /** Finds a branch, and checks that it can be prepared or committed in one phase. */
  private XaBranch finishable(BranchId xid) throws XAException, RefusedException {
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

  public Reply.InDoubt inDoubt(ClientIdentity client) {
    return new Reply.InDoubt(
        list(client, branch -> branch.prepared && !branch.isHeuristic()),
        list(client, branch -> branch.wasDecided(true)),
        list(client, branch -> branch.wasDecided(false)));
  }

  private List<BranchId> list(ClientIdentity client, Predicate<XaBranch> wanted) {
    return byId.values().stream()
        .filter(branch -> wanted.test(branch) && mayUse(client, branch))
        .map(branch -> branch.xid)
        .toList();
  }

  /** Recovers a prepared branch, and returns its owner for a later entry to name. */
  public Owner restore(BranchId xid, Transaction work) {
    return addPrepared(xid, work).owner;
  }

  private XaBranch addPrepared(BranchId xid, Transaction work) {
    XaBranch branch = new XaBranch(store, clients, xid, work, 0);
    branch.prepared = true;
    byId.put(xid, branch);
    return branch;
  }

  /** The same, for a branch that an operator has completed. */
  public Owner restore(long entry, Entry.Heuristic outcome) {
    XaBranch branch = addPrepared(outcome.xid().toBranchId(), newTransaction.get());
    branch.keep(entry, outcome);
    return branch.owner;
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

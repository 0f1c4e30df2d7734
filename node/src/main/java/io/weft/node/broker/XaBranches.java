package io.weft.node.broker;

import io.weft.core.access.Right;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.broker.XaBranch.Doom;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.store.Entry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** The node's XA transaction branches. A call that is out of sequence changes nothing. */
final class XaBranches {

  private final Map<BranchId, XaBranch> byId = new LinkedHashMap<>();
  private final Broker broker;

  private final long limit;

  XaBranches(Broker broker, long limit) {
    this.limit = limit;
    this.broker = broker;
  }

  XaBranch find(BranchId xid) throws XAException {
    XaBranch branch = byId.get(xid);
    if (branch == null) {
      throw XaBranch.error(XAException.XAER_NOTA, xid, "is unknown");
    }
    return branch;
  }

  /** Refuses a call about another user's branch. */
  void checkOwner(Request.Transacting request, ClientIdentity client) throws RefusedException {
    if (request instanceof Request.OfBranch call) {
      XaBranch branch = byId.get(call.xid());
      if (branch != null && !mayUse(client, branch)) {
        throw client.forbid(
            "may not use the transaction " + branch.xid + ", which is another user's");
      }
    }
  }

  private static boolean mayUse(ClientIdentity client, XaBranch branch) {
    return branch.owner.is(client.account().name()) || client.account().hasEverywhere(Right.MANAGE);
  }

  void start(Request.XaStart start, ClientSession session, ClientIdentity client)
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
    XaBranch branch = new XaBranch(broker, xid, new Transaction(broker), timeoutSeconds);
    byId.put(xid, branch);
    return branch;
  }

  /** Returns the branch's vote. */
  int prepare(BranchId xid) throws XAException, RefusedException {
    XaBranch branch = finishable(xid);
    if (branch.work.isEmpty() && branch.watchers.isEmpty()) {
      byId.remove(xid);
      return XAResource.XA_RDONLY;
    }
    branch.owner.write(broker.store, branch.work.prepare(xid));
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
  void commitInOnePhase(BranchId xid, Runnable onDecided) throws XAException, RefusedException {
    XaBranch branch = finishable(xid);
    onDecided.run();
    branch.commit();
    byId.remove(xid);
  }

  /** Commits a prepared branch. {@code onDecided} runs as for {@link #commitInOnePhase}. */
  void commit(BranchId xid, Runnable onDecided) throws XAException {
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
  void decide(BranchId xid, boolean commit) throws XAException {
    if (!find(xid).wasDecided(commit)) {
      findInDoubt(xid).decide(commit);
    }
  }

  void forget(BranchId xid) throws XAException {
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
  void rollback(BranchId xid) throws XAException {
    XaBranch branch = find(xid);
    branch.checkUndecided();
    branch.doom(Doom.ASKED);
    byId.remove(xid);
  }

  Reply.InDoubt inDoubt(ClientIdentity client) {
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

  XaBranch restore(BranchId xid, Transaction work) {
    XaBranch branch = new XaBranch(broker, xid, work, 0);
    branch.prepared = true;
    byId.put(xid, branch);
    return branch;
  }

  XaBranch restore(long entry, Entry.Heuristic outcome) {
    XaBranch branch = restore(outcome.xid(), new Transaction(broker));
    branch.keep(entry, outcome);
    return branch;
  }

  /** Rolls back what a lost connection had not prepared. */
  void lose(long origin) {
    for (XaBranch branch : byId.values()) {
      if (!branch.prepared && branch.origins.contains(origin)) {
        branch.doom(Doom.LINK_LOST);
      }
    }
  }

  void tick() {
    byId.values().removeIf(XaBranch::tick);
  }

  int count() {
    return byId.size();
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }
}

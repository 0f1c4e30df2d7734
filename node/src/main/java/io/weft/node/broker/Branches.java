package io.weft.node.broker;

import io.weft.core.control.BranchId;
import io.weft.core.control.Request;
import io.weft.node.destination.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** The node's XA transaction branches. A call that is refused changes no other branch's work. */
final class Branches {

  private static final int LIMIT = 100_000;

  private final Map<BranchId, Branch> byId = new LinkedHashMap<>();
  private final Broker broker;

  Branches(Broker broker) {
    this.broker = broker;
  }

  private static XAException error(int code, BranchId xid, String what) {
    XAException error = new XAException("The transaction " + xid + " " + what);
    error.errorCode = code;
    return error;
  }

  private Branch find(BranchId xid) throws XAException {
    Branch branch = byId.get(xid);
    if (branch == null) {
      throw error(XAException.XAER_NOTA, xid, "is unknown");
    }
    return branch;
  }

  private static void checkNotDoomed(Branch branch) throws XAException {
    if (branch.doom != 0) {
      throw error(
          branch.doom,
          branch.xid,
          branch.doom == XAException.XA_RBTIMEOUT ? "has timed out" : "has been rolled back");
    }
  }

  void start(Request.XaStart start, PeerSession session, long origin) throws XAException {
    BranchId xid = start.xid();
    if (session.branch != null) {
      throw error(XAException.XAER_PROTO, xid, "cannot start in a session that is in another");
    }
    Branch branch =
        start.flags() == XAResource.TMNOFLAGS ? create(xid, start.timeoutSeconds()) : find(xid);
    if (branch.prepared) {
      throw error(XAException.XAER_PROTO, xid, "is prepared");
    }
    if (start.flags() == XAResource.TMRESUME && !branch.suspended.contains(session)) {
      throw error(XAException.XAER_PROTO, xid, "was not suspended in this session");
    }
    branch.suspended.remove(session);
    checkNotDoomed(branch);
    branch.active.add(session);
    branch.origins.add(origin);
    session.branch = branch;
  }

  private Branch create(BranchId xid, int timeoutSeconds) throws XAException {
    if (byId.containsKey(xid)) {
      throw error(XAException.XAER_DUPID, xid, "already exists");
    }
    if (byId.size() >= LIMIT) {
      throw error(
          XAException.XAER_RMERR, xid, "is past the node's limit of " + LIMIT + " open ones");
    }
    Branch branch = new Branch(xid, new Transaction(broker));
    branch.ticksLeft =
        timeoutSeconds > 0 ? timeoutSeconds : Request.XaStart.DEFAULT_TIMEOUT_SECONDS;
    byId.put(xid, branch);
    return branch;
  }

  /** Ends or suspends a session's part; {@code claimed} hands the branch what it consumed. */
  void end(Request.XaEnd end, PeerSession session, Consumer<Transaction> claimed)
      throws XAException {
    Branch branch =
        session.branch != null && session.branch.xid.equals(end.xid())
            ? session.branch
            : find(end.xid());
    if (branch.active.remove(session)) {
      session.branch = null;
      claimed.accept(branch.work);
    } else if (end.flags() == XAResource.TMSUSPEND || !branch.suspended.remove(session)) {
      throw error(XAException.XAER_PROTO, branch.xid, "is not this session's");
    }
    if (branch.doom != 0) {
      branch.work.rollback();
      checkNotDoomed(branch);
    } else if (end.flags() == XAResource.TMFAIL) {
      branch.doom(XAException.XA_RBROLLBACK);
    } else if (end.flags() == XAResource.TMSUSPEND) {
      branch.suspended.add(session);
    }
  }

  /** Returns the branch's vote. */
  int prepare(BranchId xid) throws XAException, Refusal {
    Branch branch = finishable(xid);
    if (branch.work.isEmpty()) {
      byId.remove(xid);
      return XAResource.XA_RDONLY;
    }
    branch.work.prepare(xid);
    branch.prepared = true;
    return XAResource.XA_OK;
  }

  /** A branch that is ready to be prepared, or committed in one phase. */
  private Branch finishable(BranchId xid) throws XAException, Refusal {
    Branch branch = find(xid);
    if (branch.doom != 0) {
      byId.remove(xid);
      checkNotDoomed(branch);
    }
    if (branch.prepared || branch.isInUse()) {
      throw error(
          XAException.XAER_PROTO, xid, branch.prepared ? "is prepared" : "has not been ended");
    }
    if (branch.work.isOverLimit()) {
      byId.remove(xid);
    }
    branch.work.check();
    return branch;
  }

  /** {@code onDecided} runs once it is sure to commit, before any of its work is published. */
  void commitInOnePhase(BranchId xid, Runnable onDecided) throws XAException, Refusal {
    Transaction work = finishable(xid).work;
    onDecided.run();
    work.commit();
    byId.remove(xid);
  }

  void commit(BranchId xid) throws XAException {
    Branch branch = find(xid);
    if (!branch.prepared) {
      throw error(XAException.XAER_PROTO, xid, "is not prepared");
    }
    branch.work.commit();
    byId.remove(xid);
  }

  /** A manager may roll back a branch that is still in use; its sessions learn when they end it. */
  void rollback(BranchId xid) throws XAException {
    find(xid).doom(XAException.XA_RBROLLBACK);
    byId.remove(xid);
  }

  List<BranchId> inDoubt() {
    return byId.values().stream()
        .filter(branch -> branch.prepared)
        .map(branch -> branch.xid)
        .toList();
  }

  void restore(BranchId xid, Transaction work) {
    Branch branch = new Branch(xid, work);
    branch.prepared = true;
    byId.put(xid, branch);
  }

  /** A session has closed. Work that it left unended can only be rolled back. */
  void leave(PeerSession session) {
    if (session.branch != null) {
      session.branch.active.remove(session);
      session.branch.doom(XAException.XA_RBROLLBACK);
    }
    if (session.hasJoined) {
      byId.values().forEach(branch -> branch.suspended.remove(session));
    }
  }

  /** Rolls back what a lost connection had not prepared. */
  void lose(long origin) {
    for (Branch branch : byId.values()) {
      if (!branch.prepared && branch.origins.contains(origin)) {
        branch.doom(XAException.XA_RBCOMMFAIL);
      }
    }
  }

  void tick() {
    for (Branch branch : List.copyOf(byId.values())) {
      if (!branch.prepared && branch.ticksLeft-- <= 0) {
        if (branch.doom != 0) {
          byId.remove(branch.xid);
        }
        branch.doom(XAException.XA_RBTIMEOUT);
      }
    }
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }
}

package io.weft.node.transaction;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.node.partition.PartId;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import io.weft.node.store.Store;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * One branch of an XA transaction. It is open, and then either prepared or <em>doomed</em>. A
 * doomed branch has been rolled back, and is kept only to report that to its transaction manager. A
 * prepared branch that an operator has completed (a heuristic outcome) is kept for the same reason.
 */
final class XaBranch {
  /** Why a branch was rolled back. */
  enum Doom {
    ASKED(XAException.XA_RBROLLBACK, "has been rolled back"),
    TIMED_OUT(XAException.XA_RBTIMEOUT, "has timed out"),
    LINK_LOST(XAException.XA_RBCOMMFAIL, "was lost with a link to the node"),
    TOO_LARGE(
        XAException.XA_RBOTHER,
        "was rolled back: the node had no room for its sends (a quota, the user's maxStoredBytes, transactionLimit, memoryLimit, heap or disk)");
    private final int code;
    private final String text;

    Doom(int code, String text) {
      this.code = code;
      this.text = text;
    }
  }

  final BranchId xid;
  final Transaction work;
  final Owner owner = new Owner();

  /** The connections that have worked in the branch. */
  final Set<Long> origins = new HashSet<>();

  /** The connections that have consumed in the branch, and so must be told its outcome. */
  final Set<Long> watchers = new HashSet<>();

  boolean prepared;

  /** Null unless this is a part of a transaction that a {@link TransactionCoordinator} decides. */
  final @Nullable PartId part;

  /** Whether nobody is about to tell this part its outcome. */
  boolean isAbandoned;

  /** How long this part has existed. */
  int ticks;

  /** Null unless the branch has parts in other partitions. */
  @Nullable Enlistment enlistment;

  private final Store store;
  private final ObjLongConsumer<Reply> clients;

  /** The sessions that are working in the branch, or have suspended their work. */
  private final Set<SessionTransactions> sessions = new HashSet<>();

  private @Nullable Doom doom;
  private Entry.@Nullable Heuristic heuristic;
  private long heuristicEntry;

  /** Ticks until the branch times out or, once it is doomed, until it is forgotten. */
  private long ticksLeft;

  XaBranch(
      Store store,
      ObjLongConsumer<Reply> clients,
      BranchId xid,
      Transaction work,
      int timeoutSeconds) {
    this.store = store;
    this.clients = clients;
    this.xid = xid;
    part = PartId.of(xid);
    this.work = work;
    ticksLeft = timeoutSeconds > 0 ? timeoutSeconds : Request.XaStart.DEFAULT_TIMEOUT_SECONDS;
  }

  static XAException error(int code, BranchId xid, String what) {
    XAException error = new XAException("The transaction " + xid + " " + what);
    error.errorCode = code;
    return error;
  }

  /** Forgets a session that has closed. */
  void remove(SessionTransactions session) {
    sessions.remove(session);
  }

  boolean isDoomed() {
    return doom != null;
  }

  /** Throws if the branch is prepared or doomed. */
  void checkOpen() throws XAException {
    if (doom != null && !prepared) {
      throw error(doom.code, xid, doom.text);
    }
    if (prepared) {
      throw error(XAException.XAER_PROTO, xid, "is prepared");
    }
  }

  void checkEnded() throws XAException {
    if (!sessions.isEmpty()) {
      throw error(XAException.XAER_PROTO, xid, "has not been ended by all its sessions");
    }
  }

  void start(SessionTransactions session, long origin, int flags) throws XAException {
    checkOpen();
    if (!session.suspended.remove(this) && flags == XAResource.TMRESUME) {
      throw error(XAException.XAER_PROTO, xid, "was not suspended in this session");
    }
    sessions.add(session);
    origins.add(origin);
    session.branch = this;
  }

  void endActive(SessionTransactions session, int flags) throws XAException {
    session.branch = null;
    if (doom != null) {
      // Also roll back the deliveries that the session has just handed to the branch.
      doom(doom);
    } else if (flags == XAResource.TMSUSPEND) {
      session.suspended.add(this);
      return;
    }
    sessions.remove(session);
    end(flags);
  }

  void endSuspended(SessionTransactions session, int flags) throws XAException {
    checkOpen();
    if (flags == XAResource.TMSUSPEND || !session.suspended.remove(this)) {
      throw error(XAException.XAER_PROTO, xid, "is not active in this session");
    }
    sessions.remove(session);
    end(flags);
  }

  /** Completes an XA end once the session has left the branch: {@code TMFAIL} rolls it back. */
  void end(int flags) throws XAException {
    checkOpen();
    if (flags == XAResource.TMFAIL) {
      doom(Doom.ASKED);
    }
  }

  void prepare() {
    owner.write(store, work.prepare(xid));
    if (enlistment != null) {
      enlistment.write(xid);
    }
    prepared = true;
  }

  private void endParts(boolean commit) {
    if (enlistment != null) {
      enlistment.end(commit);
    }
  }

  void commit() {
    tellWatchers(true);
    endParts(true);
    work.commit();
    owner.release(store);
  }

  /**
   * Completes the branch heuristically for an operator, and journals the outcome in the same turn.
   */
  void decide(boolean commit) {
    if (commit) {
      commit();
    } else {
      doom(Doom.ASKED);
    }
    Entry.Heuristic outcome = new Entry.Heuristic(new Entry.StoredXid(xid), commit);
    keep(store.add(outcome), outcome);
    owner.write(store, heuristicEntry);
  }

  void keep(long entry, Entry.Heuristic outcome) {
    heuristicEntry = entry;
    heuristic = outcome;
  }

  boolean isHeuristic() {
    return heuristic != null;
  }

  boolean wasDecided(boolean committed) {
    return heuristic != null && heuristic.committed() == committed;
  }

  /** Throws the heuristic outcome, if an operator has completed the branch. */
  void checkUndecided() throws XAException {
    if (heuristic != null) {
      throw heuristic.committed()
          ? error(XAException.XA_HEURCOM, xid, "was committed by an operator")
          : error(XAException.XA_HEURRB, xid, "was rolled back by an operator");
    }
  }

  void forget() {
    store.release(heuristicEntry);
    owner.release(store);
  }

  /** Rolls back the branch's work. If it is doomed already, the first reason is kept. */
  void doom(Doom why) {
    if (doom == null) {
      doom = why;
      ticksLeft = Request.XaStart.DEFAULT_TIMEOUT_SECONDS;
    }
    sessions.forEach(session -> session.suspended.remove(this));
    tellWatchers(false);
    endParts(false);
    work.rollback();
    owner.release(store);
  }

  private void tellWatchers(boolean committed) {
    for (long origin : watchers) {
      clients.accept(new Reply.BranchEnded(xid, committed), origin);
    }
  }

  /** Counts a second, and tells whether it is time to forget the branch. */
  boolean tick() {
    if (prepared || ticksLeft-- > 0) {
      return false;
    }
    boolean forgotten = isDoomed();
    doom(Doom.TIMED_OUT);
    return forgotten;
  }
}

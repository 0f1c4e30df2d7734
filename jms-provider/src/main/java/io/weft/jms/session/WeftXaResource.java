package io.weft.jms.session;

import io.weft.core.control.BranchId;
import io.weft.core.control.Problem;
import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.core.settings.Printable;
import io.weft.jms.client.Client;
import io.weft.jms.engine.Call;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.Outbox;
import io.weft.jms.engine.Receipt;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionRolledBackException;
import java.util.Arrays;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One XA session's part in global transactions. Any thread may call. */
final class WeftXaResource implements XAResource {
  private final WeftSession session;
  private final Client client;
  private final Engine engine;

  /** The branch that the session is working in, and the link on which it started. */
  private @Nullable BranchId current;

  private Reply.@Nullable Opened startedOn;

  /** The branch whose work the session ended by closing. */
  private @Nullable BranchId endedByClose;

  private volatile int timeoutSeconds;

  private interface Step<T> {
    T run() throws XAException, JMSException;
  }

  WeftXaResource(WeftSession session) {
    this.session = session;
    client = session.client;
    engine = client.engine();
  }

  private static XAException error(int code, String reason) {
    XAException error = new XAException(reason);
    error.errorCode = code;
    return error;
  }

  private static BranchId id(@Nullable Xid xid) throws XAException {
    try {
      if (xid != null && xid.getFormatId() != -1) {
        return BranchId.of(xid);
      }
    } catch (IllegalArgumentException e) {
      throw error(XAException.XAER_INVAL, Printable.reason(e));
    }
    throw error(XAException.XAER_INVAL, "The Xid is null");
  }

  private static void checkFlags(int flags, int... allowed) throws XAException {
    if (Arrays.stream(allowed).noneMatch(each -> each == flags)) {
      throw error(XAException.XAER_INVAL, "The flags " + flags + " are not for this call");
    }
  }

  private <T> T locked(Step<T> step) throws XAException {
    client.lock();
    try {
      return step.run();
    } catch (JMSException e) {
      int code =
          e instanceof TransactionRolledBackException
              ? XAException.XA_RBROLLBACK
              : XAException.XAER_RMFAIL;
      throw (XAException) error(code, Printable.reason(e)).initCause(e);
    } finally {
      client.signal();
      client.unlock();
    }
  }

  private Reply result(Call call) throws JMSException, XAException {
    Reply reply = client.await(call);
    if (reply instanceof Reply.XaFailed failed) {
      throw error(failed.code(), failed.reason());
    }
    return reply;
  }

  /** Makes a call on the first link that there is. */
  private Call call(Request request) throws JMSException {
    client.awaitAlive(engine::isUp);
    return client.settle(engine.call(request));
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    BranchId branch = id(xid);
    checkFlags(flags, TMNOFLAGS, TMJOIN, TMRESUME);
    locked(
        () -> {
          session.checkOpen();
          if (current != null) {
            throw error(
                XAException.XAER_PROTO, "The session is still in the transaction " + current);
          }
          session.completions.awaitAll();
          client.awaitAlive(session.outbox::isReady);
          Reply.Opened link = engine.terms();
          Reply reply =
              result(call(new Request.XaStart(session.outbox.id(), branch, flags, timeoutSeconds)));
          current = branch;
          startedOn = link;
          session.setMode(AckMode.TRANSACTED);
          return reply;
        });
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    BranchId branch = id(xid);
    checkFlags(flags, TMSUCCESS, TMFAIL, TMSUSPEND);
    locked(
        () -> {
          if (branch.equals(current)) {
            session.completions.awaitAll();
            return result(leave(branch, flags));
          }
          if (session.isClosed()) {
            return flags == TMFAIL && branch.equals(endedByClose)
                ? result(call(new Request.XaRollback(branch)))
                : Reply.DONE;
          }
          return result(call(new Request.XaEnd(session.outbox.id(), branch, flags, List.of())));
        });
  }

  /** Hands the session's work to its branch, which a lost link has rolled back already. */
  @SuppressWarnings("ReferenceEquality") // Each link has terms of its own, equal or not.
  private Call leave(BranchId branch, int flags) {
    List<Receipt> receipts = session.ledger.takeAll();
    current = null;
    session.setMode(AckMode.AUTO);
    session.outbox.endTransaction();
    if (startedOn != engine.terms()
        || !engine.isUp()
        || receipts.stream().anyMatch(Receipt::isStale)) {
      receipts.forEach(Receipt::fail);
      engine.call(new Request.Rollback(session.outbox.id()));
      engine.call(new Request.XaEnd(session.outbox.id(), branch, TMFAIL, List.of()));
      return Call.answered(
          new Reply.XaFailed(
              XAException.XA_RBCOMMFAIL, "The transaction was lost with the link to the node"));
    }
    if (!receipts.isEmpty()) {
      session.connection.branches.hold(branch, session, receipts);
    }
    Call call =
        engine.call(
            new Request.XaEnd(session.outbox.id(), branch, flags, Receipt.describe(receipts)));
    receipts.stream().filter(receipt -> !receipt.isLocal()).forEach(Receipt::forget);
    return call;
  }

  /**
   * A session may be closed before its transaction ends, and its work stays in it. Needs the lock.
   */
  void onSessionClosing() {
    if (current != null) {
      endedByClose = current;
      leave(current, TMSUCCESS);
    }
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    BranchId branch = id(xid);
    return locked(
        () -> {
          try {
            Call call = client.whileDiskIsFull(() -> call(new Request.XaPrepare(branch)));
            int vote = ((Reply.Vote) result(rollBackIfDiskIsFull(call, branch))).vote();
            // The node does not know of a plain subscriber's messages, which still need the
            // outcome.
            return vote == XA_RDONLY && session.connection.branches.keepIfLocal(branch)
                ? XA_OK
                : vote;
          } catch (XAException | TransactionRolledBackException e) {
            failIfRolledBack(branch, e);
            throw e;
          }
        });
  }

  private Call rollBackIfDiskIsFull(Call call, BranchId branch) throws JMSException {
    if (!call.hasFailedWith(Problem.DISK_FULL)) {
      return call;
    }
    call(new Request.XaRollback(branch));
    return call;
  }

  private void failIfRolledBack(BranchId branch, Exception e) {
    if (!(e instanceof XAException xa)
        || (xa.errorCode >= XAException.XA_RBBASE && xa.errorCode <= XAException.XA_RBEND)) {
      session.connection.branches.finish(branch, false);
    }
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    BranchId branch = id(xid);
    locked(
        () -> {
          try {
            Reply reply =
                onePhase ? commitAlone(branch) : finish(branch, new Request.XaCommit(branch));
            session.connection.branches.finish(branch, true);
            return reply;
          } catch (XAException | TransactionRolledBackException e) {
            failIfRolledBack(branch, e);
            throw e;
          }
        });
  }

  /** Uses a session of its own, whose mark tells what happened if the link is lost. */
  private Reply commitAlone(BranchId branch) throws JMSException, XAException {
    Outbox outbox = new Outbox(engine, Client.randomName());
    try {
      Call call =
          client.whileDiskIsFull(
              () -> {
                client.awaitAlive(outbox::isReady);
                return client.settle(
                    outbox.commit(
                        sequence -> new Request.XaCommitAlone(outbox.id(), sequence, branch)));
              });
      return result(rollBackIfDiskIsFull(call, branch));
    } finally {
      outbox.close();
    }
  }

  /** Repeats a second phase until it is answered. Unknown on a repeat means that it was done. */
  private Reply finish(BranchId branch, Request request) throws JMSException, XAException {
    if (session.connection.branches.isOnlyLocal(branch)) {
      return Reply.DONE;
    }
    client.awaitAlive(engine::isUp);
    Reply.Opened asked = engine.terms();
    Call call = call(request);
    boolean repeated = call.hasFailedWith(Problem.LINK_LOST);
    while (call.hasFailedWith(Problem.LINK_LOST)) {
      call = call(request);
    }
    boolean unknown =
        client.await(call) instanceof Reply.XaFailed failed
            && failed.code() == XAException.XAER_NOTA;
    return repeated && unknown && engine.terms().continues(asked) ? Reply.DONE : result(call);
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    BranchId branch = id(xid);
    locked(
        () -> {
          try {
            session.connection.branches.beforeRollback(branch);
            return finish(branch, new Request.XaRollback(branch));
          } finally {
            session.connection.branches.finish(branch, false);
          }
        });
  }

  /** Weft never decides a branch by itself, so there is nothing to forget. */
  @Override
  public void forget(Xid xid) throws XAException {
    throw error(
        XAException.XAER_NOTA, "The transaction " + id(xid) + " was not completed heuristically");
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    checkFlags(flags, TMNOFLAGS, TMSTARTRSCAN, TMENDRSCAN, TMSTARTRSCAN | TMENDRSCAN);
    if ((flags & TMSTARTRSCAN) == 0) {
      return new Xid[0];
    }
    return locked(
        () ->
            ((Reply.InDoubt) result(engine.standing().ask(new Request.XaRecover())))
                .xids()
                .toArray(Xid[]::new));
  }

  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    return other instanceof WeftXaResource weft
        && locked(engine::terms).continues(weft.locked(weft.engine::terms));
  }

  @Override
  public int getTransactionTimeout() {
    return timeoutSeconds == 0 ? Request.XaStart.DEFAULT_TIMEOUT_SECONDS : timeoutSeconds;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    if (seconds < 0) {
      throw error(XAException.XAER_INVAL, "A timeout cannot be negative: " + seconds);
    }
    timeoutSeconds = seconds;
    return true;
  }
}

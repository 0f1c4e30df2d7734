package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.TransactionChannel;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One XA session's part in global transactions. Any thread may call. */
final class WeftXaResource implements XAResource {
  private static final Reply LOST =
      new Reply.XaFailed(
          XAException.XA_RBCOMMFAIL, "The transaction was lost with the link to the node");

  /** See {@link TransactionChannel#xaResource}. */
  volatile Function<ClientException, Exception> asCause = failure -> failure;

  private final SessionState session;
  private final EngineDriver driver;
  private final Engine engine;
  private final LocalBranches branches;
  private final AbortGuard guard;
  private final SendStream sessionStream;
  private final CompletionDispatcher completions;
  private final ListenerDispatcher listeners;

  /** The branch that the session is working in, and the link on which it started. */
  private @Nullable BranchId current;

  private Reply.@Nullable Opened startedOn;

  private volatile int timeoutSeconds;

  private interface Step<T> {
    T run() throws XAException, ClientException;
  }

  WeftXaResource(
      SessionState session,
      SendStream sessionStream,
      CompletionDispatcher completions,
      ListenerDispatcher listeners,
      LocalBranches branches) {
    this.sessionStream = sessionStream;
    this.completions = completions;
    this.listeners = listeners;
    this.branches = branches;
    this.session = session;
    driver = session.driver;
    engine = driver.engine();

    guard = session.guard;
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

  private static boolean isUnknown(Reply reply) {
    return hasCode(reply, XAException.XAER_NOTA);
  }

  private static boolean hasCode(Reply reply, int code) {
    return reply instanceof Reply.XaFailed failed && failed.code() == code;
  }

  private static Reply checked(Reply reply) throws XAException {
    if (reply instanceof Reply.XaFailed failed) {
      throw error(failed.code(), failed.reason());
    }
    return reply;
  }

  private <T> T locked(Step<T> step) throws XAException {
    driver.lock();
    try {
      return step.run();
    } catch (ClientException e) {
      // A transaction manager, such as one that scans for recovery, may not pass this exception on
      // to the application.
      engine.onIntercepted(e);
      throw (XAException)
          error(XAException.XAER_RMFAIL, Printable.reason(e)).initCause(asCause.apply(e));
    } finally {
      driver.signal();
      driver.unlock();
    }
  }

  /** Waits for the engine to be up, then makes a call and waits for it to complete. */
  private PendingCall call(Request request) throws ClientException {
    driver.awaitAlive(engine::isUp);
    return driver.settle(engine.call(request));
  }

  private void checkNotInCompletionListener() throws XAException {
    try {
      completions.checkNotInside("start or end its own session's transaction");
    } catch (ClientException e) {
      throw error(XAException.XAER_PROTO, Printable.reason(e));
    }
  }

  /**
   * Waits for asynchronous sends to complete, so that none crosses the start or the end of a
   * transaction.
   */
  private void awaitSends() {
    completions.awaitAll();
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    BranchId branch = id(xid);
    checkFlags(flags, TMNOFLAGS, TMJOIN, TMRESUME);
    locked(() -> enter(branch, flags));
  }

  private Reply enter(BranchId branch, int flags) throws XAException, ClientException {
    checkNotInCompletionListener();
    awaitSends();
    driver.awaitAlive(() -> sessionStream.isReady() || session.isClosed());
    session.checkOpen();
    if (current != null) {
      throw error(XAException.XAER_PROTO, "The session is still in the transaction " + current);
    }
    Reply.Opened link = engine.parameters();
    Request start = new Request.XaStart(sessionStream.id(), branch, flags, timeoutSeconds);
    Reply reply = checked(driver.await(engine.call(start)));
    // If another thread has closed the session meanwhile, the node has doomed the branch.
    session.checkOpen();
    current = branch;
    startedOn = link;
    guard.onStarted(listeners.isInside());
    session.mode = AckMode.TRANSACTED;
    return reply;
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    BranchId branch = id(xid);
    checkFlags(flags, TMSUCCESS, TMFAIL, TMSUSPEND);
    locked(
        () -> {
          checkNotInCompletionListener();
          noteCompletion(branch);
          if (branch.equals(current)) {
            guard.onEnding(branch, flags == TMSUSPEND, listeners.isInside());
          }
          if (flags == TMFAIL) {
            guard.onOutcome(branch, false);
          }
          awaitSends();
          driver.awaitAlive(() -> flags == TMFAIL || !sessionStream.isUploading());
          if (branch.equals(current)) {
            PendingCall call = driver.settle(leave(branch, flags));
            return checkedOutcome(
                branch, call.hasFailedWith(ErrorCode.LINK_LOST) ? LOST : call.get());
          }
          driver.awaitAlive(engine::isUp);
          int id = session.isClosed() ? Request.XaEnd.CLOSED_SESSION : sessionStream.id();
          Request end = new Request.XaEnd(id, branch, flags, List.of());
          return checkedOutcome(branch, driver.await(engine.call(end)));
        });
  }

  private void noteCompletion(BranchId branch) {
    guard.onCompleting(branch, listeners.isInside());
  }

  /**
   * Tells the guard that a branch is committing. A transaction manager prepares or commits a branch
   * only if the application has asked for a commit.
   */
  private void noteCommit(BranchId branch) {
    noteCompletion(branch);
    guard.onOutcome(branch, true);
  }

  /** Hands the session's work to its branch, unless a lost link has rolled that back. */
  @SuppressWarnings("ReferenceEquality") // Each link has parameters of its own, equal or not.
  private PendingCall leave(BranchId branch, int flags) {
    int id = sessionStream.id();
    List<DeliveryRange> ranges = session.takeRanges();
    current = null;
    session.mode = AckMode.AUTO;
    sessionStream.endTransaction();
    guard.onLeft();
    boolean awaitsOutcome = guard.isUndecided();
    if (awaitsOutcome) {
      branches.watch(branch, guard);
    }
    if (startedOn != engine.parameters()
        || !engine.isUp()
        || ranges.stream().anyMatch(DeliveryRange::isStale)) {
      branches.finish(branch, false);
      ranges.forEach(DeliveryRange::fail);
      // What the session has sent over a new link waits in its local transaction.
      engine.call(new Request.Rollback(id));
      engine.call(new Request.XaEnd(id, branch, TMFAIL, List.of()));
      return PendingCall.answered(LOST);
    }
    boolean consumed = !ranges.isEmpty();
    if (consumed) {
      branches.hold(branch, session, ranges);
      ranges.forEach(DeliveryRange::onXa);
    }
    boolean watch = consumed || awaitsOutcome;
    PendingCall call =
        engine.call(new Request.XaEnd(id, branch, flags, DeliveryRange.describe(ranges), watch));
    ranges.stream().filter(range -> !range.isLocal()).forEach(DeliveryRange::forget);
    return call;
  }

  /**
   * A session may be closed before its transaction ends, and its work stays in it. Needs the lock.
   */
  void onSessionClosing() {
    if (current != null) {
      leave(current, TMSUCCESS);
    }
  }

  /**
   * Throws if a reply is an XA error. If it shows that the branch was rolled back, this first does
   * the connection's part of the rollback, since the node's notification may be lost.
   */
  private Reply checkedOutcome(BranchId branch, Reply reply) throws XAException {
    if (isUnknown(reply)
        || hasCode(reply, XAException.XA_HEURRB)
        || (reply instanceof Reply.XaFailed failed && failed.code() >= XAException.XA_RBBASE)) {
      branches.finish(branch, false);
    }
    return checked(reply);
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    BranchId branch = id(xid);
    return locked(
        () -> {
          noteCommit(branch);
          Reply reply = decide(branch, () -> call(new Request.XaPrepare(branch)));
          int vote = ((Reply.Vote) checkedOutcome(branch, reply)).vote();
          if (vote == XA_OK) {
            branches.onPrepared(branch, engine.parameters());
          }
          return vote;
        });
  }

  /** Prepares or commits an open branch, and rolls it back if the disk stays too full for that. */
  private Reply decide(BranchId branch, EngineDriver.Attempt attempt) throws ClientException {
    PendingCall call = driver.whileDiskIsFull(attempt);
    if (!call.hasFailedWith(ErrorCode.DISK_FULL)) {
      return driver.await(call);
    }
    repeatUntilAnswered(branch, new Request.XaRollback(branch));
    return new Reply.XaFailed(
        XAException.XA_RBOTHER,
        "The transaction was rolled back: the node's disk, or its diskLimit, has no room for it");
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    BranchId branch = id(xid);
    locked(
        () -> {
          noteCommit(branch);
          Reply reply =
              onePhase ? decide(branch, () -> commitAlone(branch)) : commitPrepared(branch);
          // A prepared branch that is unknown has most likely been committed by recovery.
          if (reply instanceof Reply.Done
              || hasCode(reply, XAException.XA_HEURCOM)
              || (!onePhase && isUnknown(reply))) {
            branches.finish(branch, true);
          }
          return checkedOutcome(branch, reply);
        });
  }

  /**
   * Commits in one phase. It uses a send stream of its own, whose producer sequence tells whether a
   * commit that lost its link took effect. If not, the commit is repeated, since the branch
   * outlives a link that did no work in it.
   */
  private PendingCall commitAlone(BranchId branch) throws ClientException {
    SendStream sendStream = new SendStream(engine, driver.randomName());
    try {
      for (boolean repeated = false; ; repeated = true) {
        driver.awaitAlive(sendStream::isReady);
        PendingCall call =
            driver.settle(
                sendStream.commit(
                    number -> new Request.XaCommitAlone(sendStream.id(), number, branch)));
        if (call.hasFailedWith(ErrorCode.DISK_FULL)) {
          return call;
        }
        if (!call.hasFailedWith(ErrorCode.ROLLED_BACK)) {
          return repeated && isUnknown(driver.await(call)) ? PendingCall.answered(LOST) : call;
        }
      }
    } finally {
      sendStream.close();
    }
  }

  /**
   * Commits a prepared branch, with a sequence number as in {@link #commitAlone}. A branch that is
   * unknown on a repeat was therefore not committed by the first try, and is reported as unknown.
   */
  private Reply commitPrepared(BranchId branch) throws ClientException {
    Reply.Opened home = homeOf(branch);
    SendStream sendStream = new SendStream(engine, driver.randomName());
    try {
      PendingCall call;
      do {
        driver.awaitAlive(sendStream::isReady);
        call =
            driver.settle(
                sendStream.commit(number -> new Request.XaCommit(sendStream.id(), number, branch)));
      } while (call.hasFailedWith(ErrorCode.ROLLED_BACK));
      return checkedHome(branch, home, driver.await(call));
    } finally {
      sendStream.close();
    }
  }

  private Reply.Opened homeOf(BranchId branch) {
    return Objects.requireNonNullElse(branches.preparedOn(branch), engine.parameters());
  }

  /**
   * Throws if a branch is unknown to a node other than the one that had it. Given XAER_NOTA, a
   * transaction manager would forget a branch that may still be in doubt.
   */
  private Reply checkedHome(BranchId branch, Reply.Opened home, Reply reply)
      throws ClientException {
    if (isUnknown(reply) && !engine.parameters().continues(home)) {
      throw new ClientException(
          null, "The node that answers now is not the one that had " + branch);
    }
    return reply;
  }

  /**
   * Repeats a rollback or a forget across lost links. A branch that is unknown on a repeat was
   * ended by the call whose reply was lost, since the node would still have an operator's heuristic
   * outcome.
   */
  private Reply repeatUntilAnswered(BranchId branch, Request request) throws ClientException {
    Reply.Opened home = homeOf(branch);
    PendingCall call = call(request);
    boolean repeated = call.hasFailedWith(ErrorCode.LINK_LOST);
    while (call.hasFailedWith(ErrorCode.LINK_LOST)) {
      call = call(request);
    }
    Reply reply = checkedHome(branch, home, call.get());
    return repeated && isUnknown(reply) ? Reply.DONE : reply;
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    BranchId branch = id(xid);
    locked(
        () -> {
          noteCompletion(branch);
          guard.onOutcome(branch, false);
          boolean committed = false;
          try {
            Reply reply = repeatUntilAnswered(branch, new Request.XaRollback(branch));
            committed = hasCode(reply, XAException.XA_HEURCOM);
            return checked(reply);
          } finally {
            branches.finish(branch, committed);
          }
        });
  }

  @Override
  public void forget(Xid xid) throws XAException {
    BranchId branch = id(xid);
    locked(() -> checked(repeatUntilAnswered(branch, new Request.XaForget(branch))));
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    checkFlags(flags, TMNOFLAGS, TMSTARTRSCAN, TMENDRSCAN, TMSTARTRSCAN | TMENDRSCAN);
    if ((flags & TMSTARTRSCAN) == 0) {
      return new Xid[0];
    }
    Reply reply = locked(() -> driver.await(engine.connectionState().ask(new Request.XaRecover())));
    Reply.InDoubt found = (Reply.InDoubt) reply;
    return Stream.of(found.xids(), found.committed(), found.rolledBack())
        .flatMap(List::stream)
        .toArray(Xid[]::new);
  }

  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    return other instanceof WeftXaResource weft
        && locked(engine::parameters).continues(weft.locked(weft.engine::parameters));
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

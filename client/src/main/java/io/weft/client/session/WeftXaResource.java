package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.TransactionChannel;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.PartitionFinder;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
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
  /** See {@link TransactionChannel#xaResource}. */
  volatile Function<ClientException, Exception> asCause = failure -> failure;

  private final SessionState session;
  private final EngineDriver driver;
  private final LocalBranches branches;
  private final AbortGuard guard;
  private final BranchHomes homes;
  private final CompletionDispatcher completions;
  private final ListenerDispatcher listeners;

  /** The session's work in the branch that it is in. */
  private @Nullable BranchWork current;

  /** Whether a thread is waiting for other partitions to take the work that was current. */
  private boolean isLeaving;

  /** Where the last branch had its work, or null before the first. */
  private @Nullable SendStream lastWorked;

  private volatile int timeoutSeconds;

  private interface Step<T> {
    T run() throws XAException, ClientException;
  }

  WeftXaResource(
      SessionState session,
      CompletionDispatcher completions,
      ListenerDispatcher listeners,
      LocalBranches branches,
      BranchHomes homes) {
    this.homes = homes;
    this.completions = completions;
    this.listeners = listeners;
    this.branches = branches;
    this.session = session;
    driver = session.driver;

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
      driver.engines().onIntercepted(e);
      throw (XAException)
          error(XAException.XAER_RMFAIL, Printable.reason(e)).initCause(asCause.apply(e));
    } finally {
      driver.signal();
      driver.unlock();
    }
  }

  /** Waits for the engine to be up, then makes a call and waits for it to complete. */
  private PendingCall call(Engine engine, Request request) throws ClientException {
    driver.awaitAlive(engine, engine::isUp);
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
    session.checkOpen();
    Engine engine = flags == TMNOFLAGS ? chooseHome(branch) : homes.locate(branch);
    SendStream home = session.streams.in(engine);
    driver.awaitAlive(engine, () -> (home.isReady() && !isLeaving) || session.isClosed());
    session.checkOpen();
    if (current != null) {
      throw error(
          XAException.XAER_PROTO, "The session is still in the transaction " + current.branch);
    }
    BranchWork work = new BranchWork(session, branches, homes, branch, home, timeoutSeconds);
    Request start = new Request.XaStart(home.id(), branch, flags, timeoutSeconds);
    Reply reply = checked(driver.await(engine.call(start)));
    if (flags == TMNOFLAGS) {
      homes.remove(branch);
    }
    homes.put(branch, engine);
    // If another thread has closed the session meanwhile, the node has doomed the branch.
    session.checkOpen();
    current = work;
    guard.onStarted(listeners.isInside());
    session.mode = AckMode.TRANSACTED;
    return reply;
  }

  /**
   * Chooses where a new branch lives: where the session is likely to work, so that it needs no
   * part. A branch that the connection knows goes to its home, which refuses the duplicate.
   */
  private Engine chooseHome(BranchId branch) throws ClientException {
    Engine known = homes.find(branch);
    if (known != null) {
      return known;
    }
    Engine likely = Objects.requireNonNullElse(lastWorked, session.streams.latest()).engine();
    return likely.isUp() ? likely : driver.finder().awaitAnyUp(session::checkOpen);
  }

  /** Whether a send on this stream would miss the session's branch. Needs the lock. */
  boolean mustEnlist(SendStream stream) {
    return current != null && current.mustEnlist(stream);
  }

  /** Gives the session's branch, if it is still in one, a part in a stream's partition. */
  void enlist(SendStream stream) {
    if (current != null && current.mustEnlist(stream)) {
      current.enlist(stream);
    }
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    BranchId branch = id(xid);
    checkFlags(flags, TMSUCCESS, TMFAIL, TMSUSPEND);
    locked(
        () -> {
          checkNotInCompletionListener();
          noteCompletion(branch);
          if (current != null && branch.equals(current.branch)) {
            guard.onEnding(branch, current.home.engine(), flags == TMSUSPEND, listeners.isInside());
          }
          if (flags == TMFAIL) {
            guard.onOutcome(branch, false);
          }
          awaitSends();
          driver.awaitAlive(
              () -> !isLeaving && (flags == TMFAIL || !session.streams.isUploading()));
          if (current != null && branch.equals(current.branch)) {
            PendingCall call = driver.settle(leave(current, flags, false));
            return checkedOutcome(
                branch, call.hasFailedWith(ErrorCode.LINK_LOST) ? BranchWork.LOST : call.get());
          }
          Engine engine = homes.locate(branch);
          driver.awaitAlive(engine, engine::isUp);
          int id =
              session.isClosed() ? Request.XaEnd.CLOSED_SESSION : session.streams.in(engine).id();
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
  private PendingCall leave(BranchWork work, int flags, boolean isClosing) {
    List<DeliveryRange> ranges = session.takeRanges();
    current = null;
    session.mode = AckMode.AUTO;
    guard.onLeft();
    boolean awaitsOutcome = guard.isUndecided();
    if (awaitsOutcome) {
      branches.watch(work.branch, guard);
    }
    isLeaving = true;
    try {
      return work.end(flags, ranges, awaitsOutcome, isClosing);
    } finally {
      isLeaving = false;
      lastWorked = work.bestHome();
    }
  }

  /**
   * A session may be closed before its transaction ends, and its work stays in it. Needs the lock.
   */
  void onSessionClosing() {
    driver.awaitUninterruptibly(() -> !isLeaving, Deadline.NEVER);
    if (current != null) {
      leave(current, TMSUCCESS, true);
    }
  }

  /**
   * Throws if a reply is an XA error. If it shows that the branch was rolled back, this first does
   * the connection's part of the rollback, since the node's notification may be lost.
   */
  private Reply checkedOutcome(BranchId branch, Reply reply) throws XAException {
    boolean isRolledBack =
        reply instanceof Reply.XaFailed failed && failed.code() >= XAException.XA_RBBASE;
    if (isUnknown(reply)) {
      homes.remove(branch);
    }
    if (isUnknown(reply) || hasCode(reply, XAException.XA_HEURRB) || isRolledBack) {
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
          Engine home = homes.locate(branch);
          Reply reply = decide(home, branch, () -> call(home, new Request.XaPrepare(branch)));
          onDecided(branch, reply);
          int vote = ((Reply.Vote) checkedOutcome(branch, reply)).vote();
          if (vote == XA_OK) {
            homes.put(branch, home);
            branches.onPrepared(branch, home.parameters());
          } else {
            homes.remove(branch);
          }
          return vote;
        });
  }

  /**
   * Passes on to a branch's parts what its home has said to a prepare or a commit, if it is final.
   */
  private void onDecided(BranchId branch, Reply reply) {
    boolean isRolledBack =
        reply instanceof Reply.XaFailed failed && failed.code() >= XAException.XA_RBBASE;
    if (isRolledBack || reply instanceof Reply.Done) {
      homes.finishParts(branch, !isRolledBack);
      homes.remove(branch);
    }
  }

  /** Prepares or commits an open branch, and rolls it back if the disk stays too full for that. */
  private Reply decide(Engine home, BranchId branch, EngineDriver.Attempt attempt)
      throws ClientException {
    PendingCall call = driver.whileDiskIsFull(attempt);
    if (!call.hasFailedWith(ErrorCode.DISK_FULL)) {
      return driver.await(call);
    }
    repeatUntilAnswered(home, branch, new Request.XaRollback(branch));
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
          Engine home = homes.locate(branch);
          Reply reply =
              onePhase
                  ? decide(home, branch, () -> commitAlone(home, branch))
                  : commitPrepared(home, branch);
          onDecided(branch, reply);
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
  private PendingCall commitAlone(Engine engine, BranchId branch) throws ClientException {
    SendStream sendStream = new SendStream(engine, driver.randomName());
    try {
      for (boolean repeated = false; ; repeated = true) {
        driver.awaitAlive(engine, sendStream::isReady);
        PendingCall call =
            driver.settle(
                sendStream.commit(
                    number -> new Request.XaCommitAlone(sendStream.id(), number, branch)));
        if (call.hasFailedWith(ErrorCode.DISK_FULL)) {
          return call;
        }
        if (!call.hasFailedWith(ErrorCode.ROLLED_BACK)) {
          return repeated && isUnknown(driver.await(call))
              ? PendingCall.answered(BranchWork.LOST)
              : call;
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
  private Reply commitPrepared(Engine engine, BranchId branch) throws ClientException {
    Reply.Opened home = homeOf(engine, branch);
    SendStream sendStream = new SendStream(engine, driver.randomName());
    try {
      PendingCall call;
      do {
        driver.awaitAlive(engine, sendStream::isReady);
        call =
            driver.settle(
                sendStream.commit(number -> new Request.XaCommit(sendStream.id(), number, branch)));
      } while (call.hasFailedWith(ErrorCode.ROLLED_BACK));
      return checkedHome(engine, branch, home, driver.await(call));
    } finally {
      sendStream.close();
    }
  }

  private Reply.Opened homeOf(Engine engine, BranchId branch) {
    return Objects.requireNonNullElse(branches.preparedOn(branch), engine.parameters());
  }

  /**
   * Throws if a branch is unknown to a node other than the one that had it. Given XAER_NOTA, a
   * transaction manager would forget a branch that may still be in doubt.
   */
  private Reply checkedHome(Engine engine, BranchId branch, Reply.Opened home, Reply reply)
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
  private Reply repeatUntilAnswered(Engine engine, BranchId branch, Request request)
      throws ClientException {
    Reply.Opened home = homeOf(engine, branch);
    PendingCall call = call(engine, request);
    boolean repeated = call.hasFailedWith(ErrorCode.LINK_LOST);
    while (call.hasFailedWith(ErrorCode.LINK_LOST)) {
      call = call(engine, request);
    }
    Reply reply = checkedHome(engine, branch, home, call.get());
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
            Reply reply =
                repeatUntilAnswered(homes.locate(branch), branch, new Request.XaRollback(branch));
            if (reply instanceof Reply.Done) {
              homes.finishParts(branch, false);
            }
            homes.remove(branch);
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
    locked(
        () -> {
          Reply reply =
              checked(
                  repeatUntilAnswered(homes.locate(branch), branch, new Request.XaForget(branch)));
          homes.remove(branch);
          return reply;
        });
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    checkFlags(flags, TMNOFLAGS, TMSTARTRSCAN, TMENDRSCAN, TMSTARTRSCAN | TMENDRSCAN);
    if ((flags & TMSTARTRSCAN) == 0) {
      return new Xid[0];
    }
    Reply reply = locked(() -> driver.await(askForBranches()));
    Reply.InDoubt found = (Reply.InDoubt) reply;
    return Stream.of(found.xids(), found.committed(), found.rolledBack())
        .flatMap(List::stream)
        .toArray(Xid[]::new);
  }

  private PendingCall askForBranches() throws ClientException {
    if (!driver.engines().hasSeveralPartitions()) {
      PendingCall call = driver.engine().connectionState().ask(new Request.XaRecover());
      // The node may have gained a partition, and not have said so yet.
      if (!driver.settle(call).hasFailedWith(ErrorCode.UNAVAILABLE)) {
        return call;
      }
    }
    return driver.finder().askAny(new Request.XaRecover(), PartitionFinder.PATIENT);
  }

  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    if (!(other instanceof WeftXaResource weft)) {
      return false;
    }
    Reply.Opened own = locked(driver.engine()::parameters);
    Reply.Opened others = weft.locked(weft.driver.engine()::parameters);
    long identity = own.partitioning().identity();
    return own.continues(others)
        || (identity != 0
            && identity == others.partitioning().identity()
            && own.user().equals(others.user()));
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

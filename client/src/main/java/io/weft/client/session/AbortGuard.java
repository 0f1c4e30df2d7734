package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session's work from taking effect outside any transaction after a transaction manager has
 * ended the session's branch from a thread of its own, as on a timeout. Work waits while that
 * branch's outcome is open, and is refused after a rollback until the application starts a new
 * branch or completes the old one itself. Needs the lock.
 */
final class AbortGuard {
  /** Bounded, since the thread that waits may be the one that was to complete the branch. */
  private static final long OUTCOME_WAIT_MILLIS = 5000;

  private final EngineDriver driver;

  /**
   * The messages that a listener got while work was refused, and so took to be part of the aborted
   * branch.
   */
  private final List<DeliveryRange> withheld = new ArrayList<>();

  /** The thread that started the session's latest branch. */
  private @Nullable Thread worker;

  /**
   * The session's latest branch, if another thread has ended it. Some transaction managers do so
   * with TMSUCCESS on a timeout.
   */
  private @Nullable BranchId endedElsewhere;

  /** Null unless the session waits for the outcome of {@link #endedElsewhere}. */
  private @Nullable Undecided undecided;

  private boolean rolledBack;
  private boolean inBranch;
  private boolean inListener;
  private boolean startedByListener;

  /** The session's listener has been seen to keep a branch open from one message to the next. */
  private boolean listenerSpansMessages;

  /** The thread that ended a branch, and the link over which the node will tell its outcome. */
  private record Undecided(Thread ender, Engine home, Reply.Opened link) {}

  AbortGuard(EngineDriver driver) {
    this.driver = driver;
  }

  void onStarted(boolean byListener) {
    clear();
    worker = Thread.currentThread();
    inBranch = true;
    startedByListener = byListener;
  }

  /** Called when the calling thread begins to end the session's current branch. */
  void onEnding(BranchId branch, Engine home, boolean suspends, boolean byListener) {
    if (!isApplication(byListener)) {
      endedElsewhere = branch;
      // Work outside a transaction is the very purpose of suspending one.
      undecided = suspends ? null : new Undecided(Thread.currentThread(), home, home.parameters());
    }
  }

  void onLeft() {
    inBranch = false;
    clearIfListenerIsDone();
  }

  /**
   * Clears the guard if the application itself ends or completes the branch, since it then knows
   * that the branch is over.
   */
  void onCompleting(BranchId branch, boolean byListener) {
    if (branch.equals(endedElsewhere) && isApplication(byListener)) {
      clear();
    }
  }

  /**
   * Whether the caller is the application that started the branch. Comparing threads is not enough:
   * a server's pool may call one session's listener on a different thread each time.
   */
  private boolean isApplication(boolean byListener) {
    return Thread.currentThread().equals(worker) || (startedByListener && byListener);
  }

  /** Called when a transaction manager has decided to commit a branch, or to roll it back. */
  void onOutcome(BranchId branch, boolean commits) {
    if (branch.equals(endedElsewhere)) {
      undecided = null;
      rolledBack |= !commits;
    }
  }

  void onListenerCalled() {
    inListener = true;
  }

  void onListenerReturned() {
    inListener = false;
    listenerSpansMessages |= startedByListener && inBranch && endedElsewhere == null;
    clearIfListenerIsDone();
  }

  /**
   * Clears the guard once a listener that starts a branch for each message has returned, and its
   * branch has ended.
   */
  private void clearIfListenerIsDone() {
    if (startedByListener && !listenerSpansMessages && !inListener && !inBranch) {
      clear();
    }
  }

  /** Keeps messages unacknowledged until the refusal ends, and then has them delivered again. */
  void withhold(List<DeliveryRange> ranges) {
    withheld.addAll(ranges);
    if (aborted() == null) {
      redeliverWithheld();
    }
  }

  /** Lets the session work again. */
  void clear() {
    endedElsewhere = null;
    undecided = null;
    rolledBack = false;
    redeliverWithheld();
  }

  private void redeliverWithheld() {
    if (!withheld.isEmpty()) {
      withheld.forEach(DeliveryRange::fail);
      withheld.clear();
      driver.flushLazily();
    }
  }

  /**
   * The branch for whose rollback the session refuses work. A lost link counts as a rollback: the
   * node rolls back an unprepared branch with it, and the notification of any outcome may be lost.
   */
  @SuppressWarnings("ReferenceEquality") // Each link has parameters of its own, equal or not.
  @Nullable BranchId aborted() {
    boolean linkLost =
        undecided != null
            && (undecided.link() != undecided.home().parameters() || undecided.home().isDormant());
    return rolledBack || linkLost ? endedElsewhere : null;
  }

  boolean isUndecided() {
    return undecided != null && aborted() == null;
  }

  /** Whether the session neither waits for an outcome nor refuses work. */
  boolean allowsWork() {
    return undecided == null && !rolledBack;
  }

  /**
   * Whether listeners may be called. A listener that started an aborted branch must be, or nothing
   * could start the next branch.
   */
  boolean allowsListeners() {
    return allowsWork() || (startedByListener && !inBranch && aborted() != null);
  }

  /**
   * Throws if the session refuses work after a rollback. The thread that is about to send or
   * receive calls it.
   */
  void checkNotAborted() throws ClientException {
    if (allowsWork()) {
      return;
    }
    BranchId branch = aborted();
    if (branch != null) {
      throw new ClientException(
          ErrorCode.ROLLED_BACK,
          "The transaction manager has rolled back "
              + branch
              + ", as on a timeout. Start a new transaction, or use another session");
    }
    if (isEnder()) {
      // The application has moved to the thread that ended the branch, so it knows of the end.
      undecided = null;
    }
  }

  private boolean isEnder() {
    return undecided != null && Thread.currentThread().equals(undecided.ender());
  }

  /** Whether a send by the calling thread must first {@link #awaitOutcome}. */
  boolean holdsSends() {
    return isUndecided() && !inBranch && !isEnder();
  }

  /** Returns once the outcome is known, or the session or its connection has ended. */
  void awaitOutcome() throws ClientException {
    BooleanSupplier over = () -> !isUndecided() || driver.engine().failure() != null;
    if (!driver.await(over, driver.deadline(OUTCOME_WAIT_MILLIS))) {
      throw new ClientException(
          ErrorCode.ILLEGAL_STATE,
          "Another thread has ended "
              + endedElsewhere
              + ", which is neither committed nor rolled back, so a send would be outside it."
              + " Complete it, start a new transaction, or use another session");
    }
  }
}

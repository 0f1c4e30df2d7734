package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.wait.Deadline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * What a session does in an XA branch from one start to the next end: at the branch's home, and in
 * a part in each other partition that it uses. Needs the lock.
 */
final class BranchWork {
  static final Reply LOST =
      new Reply.XaFailed(
          XAException.XA_RBCOMMFAIL, "The transaction was lost with the link to the node");

  final BranchId branch;
  final SendStream home;
  private final SessionState session;
  private final EngineDriver driver;
  private final LocalBranches branches;
  private final BranchHomes homes;
  private final Reply.Opened startedOn;
  private final int timeoutSeconds;
  private final List<Enlistment> enlisted = new ArrayList<>(0);

  /** Why some of the work is in no part, so that the branch must fail; otherwise null. */
  private @Nullable Reply failure;

  private boolean isEnding;
  private boolean waitsBriefly;
  private SendStream busiest;

  /** A part that has been started over a link. */
  private record Enlistment(
      SendStream stream, BranchId xid, Reply.Opened link, PendingCall start) {}

  /** Call it right before the branch is started, over the link that {@code home} has now. */
  BranchWork(
      SessionState session,
      LocalBranches branches,
      BranchHomes homes,
      BranchId branch,
      SendStream home,
      int timeoutSeconds) {
    this.session = session;
    this.branches = branches;
    this.homes = homes;
    this.branch = branch;
    this.home = home;
    this.timeoutSeconds = timeoutSeconds;
    driver = session.driver;
    startedOn = home.engine().parameters();
    busiest = home;
  }

  /** After {@link #end}: the home, unless all the work was in other partitions. */
  SendStream bestHome() {
    return busiest;
  }

  boolean mustEnlist(SendStream stream) {
    return failure == null && !covers(stream);
  }

  private boolean covers(SendStream stream) {
    for (int i = 0; i < enlisted.size(); i++) {
      if (enlisted.get(i).stream() == stream) {
        return true;
      }
    }
    return stream == home;
  }

  /**
   * Starts a part for what a stream is about to send. If that fails, the sends wait in the stream's
   * local transaction, and are dropped when the branch ends, as after a lost link.
   */
  void enlist(SendStream stream) {
    PendingCall call = askForPart(stream);
    await(call::isDone);
    if (!isEnding) {
      startPart(stream, call);
    }
  }

  private PendingCall askForPart(SendStream stream) {
    return isLost(home, startedOn)
        ? PendingCall.answered(LOST)
        : home.engine().call(new Request.XaEnlist(branch, stream.engine().partition()));
  }

  private void startPart(SendStream stream, PendingCall enlisting) {
    if (!(enlisting.reply() instanceof Reply.Part part)) {
      fail(enlisting.reply());
      return;
    } else if (covers(stream)) {
      // Two threads have sent at once, and the home has a part that nobody will start.
      fail(new Reply.Failed(ErrorCode.ILLEGAL_STATE, "Two threads used the session at once"));
      return;
    }
    Engine engine = stream.engine();
    homes.addPart(branch, home.engine(), new TransactionPart(engine, part.xid()));
    Request start =
        new Request.XaStart(stream.id(), part.xid(), XAResource.TMNOFLAGS, timeoutSeconds);
    enlisted.add(new Enlistment(stream, part.xid(), engine.parameters(), engine.call(start)));
  }

  /** Keeps the first reason, as one that tells a transaction manager of a rollback. */
  private void fail(@Nullable Reply why) {
    if (failure != null) {
      return;
    } else if (why instanceof Reply.XaFailed failed) {
      failure =
          failed.code() >= XAException.XA_RBBASE
              ? failed
              : new Reply.XaFailed(XAException.XA_RBOTHER, failed.reason());
    } else if (why instanceof Reply.Failed failed && failed.code() != ErrorCode.LINK_LOST) {
      failure = new Reply.XaFailed(XAException.XA_RBOTHER, failed.reason());
    } else {
      failure = LOST;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Each link has parameters of its own, equal or not.
  private static boolean isLost(SendStream stream, Reply.Opened link) {
    return link != stream.engine().parameters() || !stream.engine().isUp();
  }

  /** Each call is on one link, so its heartbeats bound the wait. */
  private void await(BooleanSupplier condition) {
    if (waitsBriefly) {
      driver.awaitBriefly(condition);
    } else {
      driver.awaitUninterruptibly(condition, Deadline.NEVER);
    }
  }

  /**
   * Hands the work to the branch, or fails the branch if some of it is lost. It releases the lock
   * only if other partitions than the home have work.
   *
   * @param awaitsOutcome whether the session must be told how the branch ends
   * @param isClosing whether to give up on partitions that show no sign of life
   */
  PendingCall end(int flags, List<DeliveryRange> ranges, boolean awaitsOutcome, boolean isClosing) {
    isEnding = true;
    waitsBriefly = isClosing;
    boolean isSpread = driver.engines().hasSeveralPartitions();
    if (isSpread) {
      checkSendsAreCovered();
    }
    session.streams.endTransaction();
    if (isSpread && !isBroken(ranges)) {
      endParts(ranges);
    }
    if (isBroken(ranges)) {
      return abandon(ranges);
    }
    if (!ranges.isEmpty()) {
      branches.hold(branch, session, ranges);
    }
    return handOver(home, branch, flags, ranges, !ranges.isEmpty() || awaitsOutcome);
  }

  private void checkSendsAreCovered() {
    for (SendStream stream : session.streams.all()) {
      if (stream.hasUncommitted() && !covers(stream)) {
        fail(null);
      }
    }
    if (!home.hasUncommitted() && !enlisted.isEmpty()) {
      busiest = enlisted.get(0).stream();
    }
  }

  private boolean isBroken(List<DeliveryRange> ranges) {
    if (isLost(home, startedOn)
        || ranges.stream().anyMatch(DeliveryRange::isStale)
        || enlisted.stream().anyMatch(part -> isLost(part.stream(), part.link()))) {
      fail(null);
    }
    return failure != null;
  }

  /** The home ends last, so the branch cannot be prepared before its parts have ended. */
  private void endParts(List<DeliveryRange> ranges) {
    enlistForDeliveries(ranges);
    if (isBroken(ranges)) {
      return;
    }
    List<PendingCall> calls = new ArrayList<>();
    for (Enlistment part : enlisted) {
      boolean consumed = ranges.stream().anyMatch(range -> isFrom(range, part.stream()));
      if (consumed) {
        branches.hold(part.xid(), session, List.of());
      }
      calls.add(part.start());
      calls.add(handOver(part.stream(), part.xid(), XAResource.TMSUCCESS, ranges, consumed));
    }
    await(PendingCall.allDone(calls));
    for (PendingCall call : calls) {
      if (!(call.reply() instanceof Reply.Done)) {
        fail(call.reply());
      }
    }
  }

  private void enlistForDeliveries(List<DeliveryRange> ranges) {
    Map<SendStream, PendingCall> asked = new LinkedHashMap<>();
    try {
      for (DeliveryRange range : ranges) {
        if (range.needsNode()) {
          busiest = session.streams.in(range.engine());
          if (!covers(busiest)) {
            asked.computeIfAbsent(busiest, this::askForPart);
          }
        }
      }
    } catch (ClientException e) {
      fail(new Reply.XaFailed(XAException.XA_RBOTHER, String.valueOf(e.getMessage())));
    }
    await(PendingCall.allDone(List.copyOf(asked.values())));
    asked.forEach(this::startPart);
    for (Enlistment part : enlisted) {
      if (ranges.stream().anyMatch(range -> isFrom(range, part.stream()))) {
        // Deliveries can be handed only to a part that has started.
        await(part.start()::isDone);
        if (!(part.start().reply() instanceof Reply.Done)) {
          fail(part.start().reply());
        }
      }
    }
  }

  private static boolean isFrom(DeliveryRange range, SendStream stream) {
    return range.needsNode() && range.engine() == stream.engine();
  }

  private PendingCall handOver(
      SendStream stream, BranchId xid, int flags, List<DeliveryRange> ranges, boolean watch) {
    List<DeliveryRange> own = ranges.stream().filter(range -> isFrom(range, stream)).toList();
    own.forEach(DeliveryRange::onXa);
    PendingCall call =
        stream
            .engine()
            .call(new Request.XaEnd(stream.id(), xid, flags, DeliveryRange.describe(own), watch));
    own.forEach(DeliveryRange::forget);
    return call;
  }

  private PendingCall abandon(List<DeliveryRange> ranges) {
    branches.finish(branch, false);
    ranges.forEach(DeliveryRange::fail);
    for (SendStream stream : session.streams.all()) {
      // What the session has sent over a new link, or to no part, waits in its local transaction.
      stream.engine().call(new Request.Rollback(stream.id()));
    }
    enlisted.forEach(part -> endFailed(part.stream(), part.xid()));
    endFailed(home, branch);
    homes.finishParts(branch, false);
    return PendingCall.answered(Objects.requireNonNull(failure));
  }

  private static void endFailed(SendStream stream, BranchId xid) {
    stream.engine().call(new Request.XaEnd(stream.id(), xid, XAResource.TMFAIL, List.of()));
  }
}

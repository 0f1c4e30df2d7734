package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.List;

/**
 * Commits one local transaction that has work in several partitions. All but one prepare their
 * parts. That one, the coordinator, then commits its own, and its outcome is the transaction's.
 * Needs the lock.
 */
final class CommitAcrossPartitions {
  private final SessionState session;
  private final EngineDriver driver;
  private final List<SendStream> working;
  private final List<DeliveryRange> ranges;
  private final SendStream coordinator;
  private final List<SendStream> others;
  private final List<TransactionPart> prepared = new ArrayList<>();
  private long number;

  /** Whether the coordinator may have committed. */
  private boolean mayHaveCommitted;

  /**
   * Each of the {@code working} streams has uncommitted sends or unsettled deliveries, so losing
   * its link dooms the transaction. The first coordinates.
   */
  CommitAcrossPartitions(
      SessionState session, List<SendStream> working, List<DeliveryRange> ranges) {
    this.session = session;
    this.working = working;
    this.ranges = ranges;
    driver = session.driver;
    coordinator = working.get(0);
    others = working.subList(1, working.size());
  }

  /** If it throws, the caller gives back the deliveries and drops the sends that are left. */
  void run() throws ClientException {
    try {
      awaitReady(working);
      number = driver.engines().nextTransactionAcross();
      prepareParts();
      driver.await(driver.whileDiskIsFull(this::tryCommit));
    } catch (ClientException e) {
      if (!mayHaveCommitted && !prepared.isEmpty()) {
        TransactionPart.finish(driver, prepared, false);
      }
      // Gives back what was fetched ahead, so that the messages that come back are first again.
      session.returnPrefetched();
      throw e;
    }
    TransactionPart.finish(driver, prepared, true);
  }

  private List<DeliveryRange> rangesIn(SendStream stream) {
    return ranges.stream()
        .filter(range -> range.needsNode() && range.engine() == stream.engine())
        .toList();
  }

  private boolean isLost(SendStream stream) {
    return stream.isDoomed() || rangesIn(stream).stream().anyMatch(DeliveryRange::isStale);
  }

  /** Throws unless these streams still have their work, and can be used now. */
  private void awaitReady(List<SendStream> needed) throws ClientException {
    driver.awaitAlive(
        () ->
            needed.stream().allMatch(SendStream::isReady)
                || needed.stream().anyMatch(stream -> stream.isClosing() || isLost(stream)));
    driver.engine().checkAlive();
    if (coordinator.isClosing()) {
      throw new ClientException(
          ErrorCode.ROLLED_BACK, "The session was closed before it could commit");
    } else if (needed.stream().anyMatch(this::isLost)) {
      throw lost();
    }
  }

  private static ClientException lost() {
    return new ClientException(
        ErrorCode.ROLLED_BACK, "The transaction was lost with the link to the node");
  }

  private void prepareParts() throws ClientException {
    List<PendingCall> calls = others.stream().map(this::prepare).toList();
    driver.awaitAlive(PendingCall.allDone(calls));
    List<SendStream> full = new ArrayList<>();
    PendingCall refused = null;
    for (int i = 0; i < others.size(); i++) {
      PendingCall call = calls.get(i);
      if (call.hasFailedWith(ErrorCode.DISK_FULL)) {
        full.add(others.get(i));
      } else if (!keepIfPrepared(others.get(i), call)) {
        refused = call;
      }
    }
    if (refused != null) {
      throw whyRefused(refused);
    }
    for (SendStream stream : full) {
      PendingCall call =
          driver.whileDiskIsFull(
              () -> {
                awaitReady(List.of(stream, coordinator));
                return driver.settle(prepare(stream));
              });
      if (!keepIfPrepared(stream, call)) {
        throw whyRefused(call);
      }
    }
  }

  private PendingCall prepare(SendStream stream) {
    List<DeliveryRange> consumed = rangesIn(stream);
    consumed.forEach(DeliveryRange::onXa);
    return stream
        .engine()
        .call(
            new Request.PreparePart(
                stream.id(),
                number,
                coordinator.engine().partition(),
                DeliveryRange.describe(consumed)));
  }

  private boolean keepIfPrepared(SendStream stream, PendingCall call) {
    if (call.reply() instanceof Reply.Part part) {
      prepared.add(new TransactionPart(stream.engine(), part.xid()));
      rangesIn(stream).forEach(DeliveryRange::forget);
      return true;
    }
    if (call.hasFailedWith(ErrorCode.LINK_LOST)) {
      // It may be prepared, and its messages must be back before the next are delivered.
      stream
          .engine()
          .connectionState()
          .ask(new Request.RollbackPart(number, coordinator.engine().partition()));
    }
    return false;
  }

  /** The coordinator is never asked, so even a part whose answer was lost is rolled back. */
  private static ClientException whyRefused(PendingCall call) {
    if (call.hasFailedWith(ErrorCode.LINK_LOST)) {
      return lost();
    } else if (call.reply() instanceof Reply.Failed failed) {
      return new ClientException(
          failed.code() == ErrorCode.DISK_FULL ? failed.code() : ErrorCode.ROLLED_BACK,
          failed.reason());
    }
    return new ClientException(
        ErrorCode.ROLLED_BACK,
        call.reply() instanceof Reply.XaFailed failed
            ? failed.reason()
            : "A partition did not prepare its part of the transaction");
  }

  private PendingCall tryCommit() throws ClientException {
    awaitReady(List.of(coordinator));
    List<DeliveryRange> consumed = rangesIn(coordinator);
    List<Integer> partitions = others.stream().map(each -> each.engine().partition()).toList();
    mayHaveCommitted = true;
    PendingCall call =
        driver.settle(
            coordinator.commit(
                sequence ->
                    new Request.CommitAcross(
                        new Request.Commit(
                            coordinator.id(),
                            sequence,
                            DeliveryRange.describe(consumed),
                            DeliveryRange.receipts(consumed)),
                        number,
                        partitions)));
    mayHaveCommitted =
        !(call.reply() instanceof Reply.Failed) || call.hasFailedWith(ErrorCode.LINK_LOST);
    return call;
  }
}

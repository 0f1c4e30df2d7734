package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.TransactionChannel;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import javax.transaction.xa.XAResource;

/** Commits and rolls back one session's local transactions. Each method takes the lock. */
final class SessionCommitter implements TransactionChannel {
  private final SessionState session;
  private final EngineDriver driver;
  private final SessionStreams streams;
  private final CompletionDispatcher completions;
  private final WeftXaResource xaResource;

  SessionCommitter(
      SessionState session, CompletionDispatcher completions, WeftXaResource xaResource) {
    this.session = session;
    streams = session.streams;
    this.completions = completions;
    this.xaResource = xaResource;
    driver = session.driver;
  }

  @Override
  public void commit() throws ClientException {
    driver.lock();
    try {
      prepareToEndTransaction("commit");
      commit(session.unacked.takeAll());
    } finally {
      driver.signal();
      driver.unlock();
    }
  }

  private void commit(List<DeliveryRange> ranges) throws ClientException {
    List<SendStream> working = streams.all();
    try {
      working = streamsWithWork(ranges);
      if (working.size() > 1) {
        new CommitAcrossPartitions(session, working, ranges).run();
      } else {
        SendStream only = working.isEmpty() ? streams.latest() : working.get(0);
        driver.await(driver.whileDiskIsFull(() -> tryCommit(only, ranges)));
      }
      ranges.forEach(DeliveryRange::onCommitted);
    } catch (ClientException e) {
      ranges.forEach(DeliveryRange::fail);
      rollBackSends(working);
      throw e;
    } finally {
      streams.endTransaction();
    }
  }

  /**
   * The streams of the partitions that hold some of the transaction's work. If none does, that of a
   * plain subscriber's messages counts. With one partition, it is always that one.
   */
  private List<SendStream> streamsWithWork(List<DeliveryRange> ranges) throws ClientException {
    if (!driver.engines().hasSeveralPartitions()) {
      return streams.alone();
    }
    List<SendStream> working = new ArrayList<>(2);
    for (SendStream stream : streams.all()) {
      if (stream.hasUncommitted()) {
        working.add(stream);
      }
    }
    for (DeliveryRange range : ranges) {
      if (range.needsNode() && !working.contains(streams.in(range.engine()))) {
        working.add(streams.in(range.engine()));
      }
    }
    if (working.isEmpty() && !ranges.isEmpty()) {
      working.add(streams.in(ranges.get(0).engine()));
    }
    return working;
  }

  private static List<PendingCall> rollBackSends(List<SendStream> working) {
    return working.stream()
        .filter(stream -> !stream.isClosing())
        .map(stream -> stream.engine().call(new Request.Rollback(stream.id())))
        .toList();
  }

  private PendingCall tryCommit(SendStream sendStream, List<DeliveryRange> ranges)
      throws ClientException {
    driver.engine().checkAlive();
    if (sendStream.isClosing()) {
      return PendingCall.answered(
          new Reply.Failed(ErrorCode.ROLLED_BACK, "The session was closed before it could commit"));
    }
    if (sendStream.isDoomed() || ranges.stream().anyMatch(DeliveryRange::isStale)) {
      return PendingCall.answered(
          new Reply.Failed(
              ErrorCode.ROLLED_BACK, "The transaction was lost with the link to the node"));
    }
    if (ranges.isEmpty() && !sendStream.hasUncommitted()) {
      // An empty commit does not wait for the node. Listener containers commit after each empty
      // poll, and could not stop while such a commit waited.
      return PendingCall.answered(Reply.DONE);
    }
    if (ranges.size() == 1 && !sendStream.hasUncommitted() && ranges.get(0).commitDirect()) {
      return PendingCall.answered(Reply.DONE);
    }
    if (!sendStream.isReady()) {
      // Waiting is safe: if the node had had any of this transaction, the lost link would have
      // doomed it above.
      driver.awaitAlive(sendStream.engine(), () -> sendStream.isReady() || sendStream.isClosing());
      return tryCommit(sendStream, ranges);
    }
    return driver.settle(
        sendStream.commit(
            sequence ->
                new Request.Commit(
                    sendStream.id(),
                    sequence,
                    DeliveryRange.describe(ranges),
                    DeliveryRange.receipts(ranges))));
  }

  @Override
  public void rollback() throws ClientException {
    driver.lock();
    try {
      prepareToEndTransaction("roll back");
      List<DeliveryRange> ranges = session.unacked.takeAll();
      List<SendStream> working = streams.all();
      try {
        working = streamsWithWork(ranges);
      } catch (ClientException tooManySessions) {
        // The partition that lacks a stream has no sends to drop.
      }
      ranges.forEach(DeliveryRange::fail);
      streams.endTransaction();
      BooleanSupplier done = PendingCall.allDone(rollBackSends(working));
      driver.signal();
      driver.awaitAlive(done);
      driver.engine().checkAlive();
    } finally {
      driver.unlock();
    }
  }

  private void prepareToEndTransaction(String verb) throws ClientException {
    session.checkOpen();
    if (session.mode != AckMode.TRANSACTED) {
      throw new ClientException(
          ErrorCode.ILLEGAL_STATE, "Cannot " + verb + " a session that is not transacted");
    }
    completions.checkNotInside(verb + " its own session");
    completions.awaitAll();
    session.checkOpen();
  }

  @Override
  public XAResource xaResource(Function<ClientException, Exception> asCause) {
    xaResource.asCause = asCause;
    return xaResource;
  }

  @Override
  public void clearAbort() {
    driver.lock();
    try {
      session.guard.clear();
      driver.signal();
    } finally {
      driver.unlock();
    }
  }
}

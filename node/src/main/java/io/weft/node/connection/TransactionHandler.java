package io.weft.node.connection;

import io.weft.core.protocol.DeliveryNumbers;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.store.Store;
import io.weft.node.transaction.SessionTransactions;
import io.weft.node.transaction.XaBranches;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/**
 * Handles one connection's local and XA transaction requests. An outcome is reported only once it
 * is synced.
 */
final class TransactionHandler {
  private final Store store;
  private final XaBranches branches;
  private final IdTable<ClientSession> sessions;
  private final ConsumerHandler consumers;

  TransactionHandler(
      Store store,
      XaBranches branches,
      IdTable<ClientSession> sessions,
      ConsumerHandler consumers) {
    this.store = store;
    this.branches = branches;
    this.sessions = sessions;
    this.consumers = consumers;
  }

  void handle(Request.Transacting request, ClientIdentity client, Consumer<Reply> answer)
      throws RefusedException {
    Reply reply;
    try {
      reply = decide(request, client);
    } catch (XAException e) {
      reply = new Reply.XaFailed(e.errorCode, Printable.reason(e));
    }
    if (request instanceof Request.XaStart || request instanceof Request.XaEnd) {
      answer.accept(reply);
    } else {
      Reply decided = reply;
      store.whenSynced(() -> answer.accept(decided));
    }
  }

  private Reply decide(Request.Transacting request, ClientIdentity client)
      throws RefusedException, XAException {
    if (request instanceof Request.Commit commit) {
      commit(commit);
    } else if (request instanceof Request.Rollback rollback) {
      ClientSession session = sessions.get(rollback.session());
      session.breaks++;
      session.transactions.local().rollback();
    } else if (request instanceof Request.XaStart start) {
      branches.start(start, sessions.get(start.session()).transactions, client);
    } else if (request instanceof Request.XaEnd end) {
      end(end, client.id());
    } else if (request instanceof Request.XaPrepare prepare) {
      return new Reply.Vote(branches.prepare(prepare.xid()));
    } else if (request instanceof Request.XaCommitAlone alone) {
      ClientSession session = sessions.get(alone.session());
      branches.commitInOnePhase(
          alone.xid(),
          () -> store.sequences().advance(session.producerSequence, alone.sequence(), true));
    } else if (request instanceof Request.XaCommit commit) {
      ClientSession session = sessions.get(commit.session());
      branches.commit(
          commit.xid(),
          () -> store.sequences().advance(session.producerSequence, commit.sequence(), true));
    } else if (request instanceof Request.XaDecide decide) {
      branches.decide(decide.xid(), decide.commit());
    } else if (request instanceof Request.XaForget forget) {
      branches.forget(forget.xid());
    } else if (request instanceof Request.XaRollback rollback) {
      branches.rollback(rollback.xid());
    } else if (request instanceof Request.XaRecover) {
      return branches.inDoubt(client);
    }
    return Reply.DONE;
  }

  private void end(Request.XaEnd end, long origin) throws XAException {
    if (end.session() == Request.XaEnd.CLOSED_SESSION) {
      branches.endForClosedSession(end.xid(), end.flags());
      return;
    }
    check(end.consumed());
    ClientSession session = sessions.get(end.session());
    SessionTransactions transactions = session.transactions;
    if (!transactions.isIn(end.xid())) {
      branches.endSuspended(end.xid(), transactions, end.flags());
      return;
    }
    for (DeliveryNumbers run : end.consumed()) {
      consumers.queueConsumer(run.consumer()).yieldTo(run.first(), run.last(), transactions::claim);
    }
    if (end.watch()) {
      transactions.watch(origin);
    }
    // If a large message is still arriving, the branch's work is incomplete, so fail it.
    session.breaks++;
    transactions.end(session.receivingLargeMessage ? XAResource.TMFAIL : end.flags());
  }

  private void check(List<DeliveryNumbers> consumed) {
    consumed.forEach(run -> consumers.queueConsumer(run.consumer()));
  }

  /**
   * A commit that sends nothing and takes no journalled message is not journalled. If a crash then
   * loses its answer, the client reports a rollback, which nobody can tell from a commit: its
   * messages ended with the node either way. Consumers may have seen the sends of any other.
   */
  private void commit(Request.Commit commit) throws RefusedException {
    check(commit.consumed());
    commit.receipts().forEach(receipt -> consumers.queueConsumer(receipt.consumer()));
    ClientSession session = sessions.get(commit.session());
    session.transactions.local().check(user -> storedBytesOf(user, commit.consumed()));
    boolean hasSends = !session.transactions.local().isEmpty();
    long releases = store.releases();
    store.sequences().advance(session.producerSequence, commit.sequence(), hasSends);
    session.transactions.local().commit();
    commit.receipts().forEach(consumers::acknowledge);
    for (DeliveryNumbers run : commit.consumed()) {
      consumers
          .queueConsumer(run.consumer())
          .settle(run.first(), run.last(), DeliveryOutcome.ACKNOWLEDGED);
    }
    if (store.releases() != releases) {
      store.sequences().advance(session.producerSequence, commit.sequence(), true);
    }
  }

  /** Counts each delivery once, however often the client lists it. */
  private long storedBytesOf(String user, List<DeliveryNumbers> runs) {
    Map<Integer, Long> counted = new HashMap<>();
    long bytes = 0;
    for (DeliveryNumbers run :
        runs.stream().sorted(Comparator.comparingLong(DeliveryNumbers::first)).toList()) {
      long after = counted.getOrDefault(run.consumer(), Long.MIN_VALUE);
      if (run.last() > after) {
        bytes +=
            consumers
                .queueConsumer(run.consumer())
                .bytesOf(user, Math.max(run.first(), after + 1), run.last());
        counted.put(run.consumer(), run.last());
      }
    }
    return bytes;
  }
}

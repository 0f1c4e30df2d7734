package io.weft.node.broker;

import io.weft.core.protocol.DeliveryNumbers;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import java.util.List;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;

/**
 * Handles one connection's local and XA transaction requests. An outcome is reported only once it
 * is synced.
 */
final class TransactionHandler {
  private final Broker broker;
  private final IdTable<ClientSession> sessions;
  private final ConsumerHandler consumers;

  TransactionHandler(Broker broker, IdTable<ClientSession> sessions, ConsumerHandler consumers) {
    this.broker = broker;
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
      broker.store.whenSynced(() -> answer.accept(decided));
    }
  }

  private Reply decide(Request.Transacting request, ClientIdentity client)
      throws RefusedException, XAException {
    XaBranches branches = broker.branches;
    if (request instanceof Request.Commit commit) {
      commit(commit);
    } else if (request instanceof Request.Rollback rollback) {
      ClientSession session = sessions.get(rollback.session());
      session.breaks++;
      session.local.rollback();
    } else if (request instanceof Request.XaStart start) {
      branches.start(start, sessions.get(start.session()), client);
    } else if (request instanceof Request.XaEnd end) {
      end(end, client.id());
    } else if (request instanceof Request.XaPrepare prepare) {
      return new Reply.Vote(branches.prepare(prepare.xid()));
    } else if (request instanceof Request.XaCommitAlone alone) {
      ClientSession session = sessions.get(alone.session());
      branches.commitInOnePhase(
          alone.xid(),
          () -> broker.store.sequences().advance(session.producerSequence, alone.sequence(), true));
    } else if (request instanceof Request.XaCommit commit) {
      ClientSession session = sessions.get(commit.session());
      branches.commit(
          commit.xid(),
          () ->
              broker.store.sequences().advance(session.producerSequence, commit.sequence(), true));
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
      broker.branches.find(end.xid()).end(end.flags());
      return;
    }
    check(end.consumed());
    ClientSession session = sessions.get(end.session());
    XaBranch branch = session.branch;
    if (branch != null && branch.xid.equals(end.xid())) {
      for (DeliveryNumbers run : end.consumed()) {
        consumers
            .queueConsumer(run.consumer())
            .yieldTo(run.first(), run.last(), branch.work::claim);
      }
      if (end.watch()) {
        branch.watchers.add(origin);
      }
      // If a large message is still arriving, the branch's work is incomplete, so fail it.
      session.breaks++;
      branch.endActive(
          session,
          session.receivingLargeMessage ? javax.transaction.xa.XAResource.TMFAIL : end.flags());
    } else {
      broker.branches.find(end.xid()).endSuspended(session, end.flags());
    }
  }

  private void check(List<DeliveryNumbers> consumed) {
    consumed.forEach(run -> consumers.queueConsumer(run.consumer()));
  }

  private void commit(Request.Commit commit) throws RefusedException {
    check(commit.consumed());
    ClientSession session = sessions.get(commit.session());
    session.local.check();
    broker.store.sequences().advance(session.producerSequence, commit.sequence(), true);
    session.local.commit();
    for (DeliveryNumbers run : commit.consumed()) {
      consumers
          .queueConsumer(run.consumer())
          .settle(run.first(), run.last(), DeliveryOutcome.ACKNOWLEDGED);
    }
  }
}

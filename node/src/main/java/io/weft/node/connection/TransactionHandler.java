package io.weft.node.connection;

import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.DeliveryNumbers;
import io.weft.core.protocol.DeliveryOutcome;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.IdTable;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.TransactionId;
import io.weft.node.store.Store;
import io.weft.node.transaction.BranchSearch;
import io.weft.node.transaction.Enlistment;
import io.weft.node.transaction.Parts;
import io.weft.node.transaction.SessionTransactions;
import io.weft.node.transaction.TransactionCoordinator;
import io.weft.node.transaction.XaBranches;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * Handles one connection's local and XA transaction requests. An outcome is reported only once it
 * is synced.
 */
final class TransactionHandler {
  private final Store store;
  private final XaBranches branches;
  private final TransactionCoordinator coordinator;
  private final Parts parts;
  private final BranchSearch search;
  private final IdTable<ClientSession> sessions;
  private final ConsumerHandler consumers;

  TransactionHandler(
      ConnectionContext node, IdTable<ClientSession> sessions, ConsumerHandler consumers) {
    store = node.store();
    branches = node.branches();
    coordinator = node.coordinator();
    parts = node.parts();
    search = node.search();
    this.sessions = sessions;
    this.consumers = consumers;
  }

  void handle(Request.Transacting request, ClientIdentity client, Consumer<Reply> answer)
      throws RefusedException {
    Enlistment enlistment =
        request instanceof Request.OfBranch call ? branches.enlistmentOf(call.xid()) : null;
    if (request instanceof Request.XaRecover) {
      search.recover(client, answer);
    } else if (request instanceof Request.ListParts) {
      search.listParts(client, answer);
    } else if (enlistment != null && request instanceof Request.XaPrepare prepare) {
      prepareParts(prepare, enlistment, null, client, answer);
    } else if (enlistment != null && request instanceof Request.XaCommitAlone alone) {
      prepareParts(alone, enlistment, sessions.get(alone.session()), client, answer);
    } else if (request instanceof Request.FinishPart finish && finish.commit()) {
      parts.commitForClient(finish.xid(), () -> answer.accept(Reply.DONE));
    } else {
      answer(request, enlistment, attempt(() -> decide(request, client)), answer);
    }
  }

  private interface Step {
    Reply take() throws XAException, RefusedException;
  }

  private static Reply attempt(Step step) throws RefusedException {
    try {
      return step.take();
    } catch (XAException e) {
      return new Reply.XaFailed(e.errorCode, Printable.reason(e));
    }
  }

  private void answer(
      Request.Transacting request,
      @Nullable Enlistment enlistment,
      Reply reply,
      Consumer<Reply> answer) {
    if (request instanceof Request.XaStart
        || request instanceof Request.XaEnd
        || request instanceof Request.XaEnlist) {
      answer.accept(reply);
    } else if (enlistment != null) {
      coordinator.tellParts(enlistment, () -> answer.accept(reply));
    } else if (request instanceof Request.PreparePart || request instanceof Request.CommitAcross) {
      store.whenStepSynced(() -> answer.accept(reply));
    } else {
      store.whenSynced(() -> answer.accept(reply));
    }
  }

  /**
   * Has a branch's parts prepared before the branch itself is prepared or committed.
   *
   * @param committer the session that numbers a commit, which is off if its link is lost meanwhile
   */
  private void prepareParts(
      Request.OfBranch request,
      Enlistment enlistment,
      @Nullable ClientSession committer,
      ClientIdentity client,
      Consumer<Reply> answer)
      throws RefusedException {
    Reply check =
        attempt(
            () -> {
              branches.checkFinishable(request.xid());
              return Reply.DONE;
            });
    if (check instanceof Reply.XaFailed) {
      answer(request, enlistment, check, answer);
      return;
    }
    coordinator.prepareParts(
        enlistment,
        prepared -> {
          try {
            if (committer != null && committer.closed) {
              answer.accept(new Reply.Failed(ErrorCode.ROLLED_BACK, "The session has been closed"));
            } else {
              answer(
                  request,
                  enlistment,
                  attempt(() -> decide(request, enlistment, prepared, client)),
                  answer);
            }
          } catch (RefusedException refusal) {
            answer.accept(refusal.toReply());
          }
        });
  }

  /** Goes on with a prepare or a commit in one phase, given what the branch's parts have said. */
  private Reply decide(
      Request.OfBranch request, Enlistment enlistment, Reply prepared, ClientIdentity client)
      throws RefusedException, XAException {
    if (!enlistment.equals(branches.enlistmentOf(request.xid()))) {
      return new Reply.XaFailed(
          enlistment.isCommitted() ? XAException.XAER_NOTA : XAException.XA_RBROLLBACK,
          "The transaction " + request.xid() + " has ended meanwhile");
    }
    if (!(prepared instanceof Reply.Failed failed)) {
      return decide(request, client);
    } else if (failed.code() == ErrorCode.DISK_FULL) {
      return failed;
    }
    // An earlier call may have prepared the branch, which then only its manager can roll back.
    branches.checkFinishable(request.xid());
    branches.rollback(request.xid());
    boolean isLost = failed.code() == ErrorCode.UNAVAILABLE || failed.code() == ErrorCode.LINK_LOST;
    return new Reply.XaFailed(
        isLost ? XAException.XA_RBCOMMFAIL : XAException.XA_RBOTHER,
        "The transaction "
            + request.xid()
            + " was rolled back in another partition. "
            + failed.reason());
  }

  private Reply decide(Request.Transacting request, ClientIdentity client)
      throws RefusedException, XAException {
    if (request instanceof Request.Commit commit) {
      commit(commit);
    } else if (request instanceof Request.PreparePart prepare) {
      return new Reply.Part(prepare(prepare, client));
    } else if (request instanceof Request.CommitAcross across) {
      commit(across, client);
    } else if (request instanceof Request.FinishPart finish) {
      parts.finish(finish.xid(), false);
    } else if (request instanceof Request.RollbackPart rollback) {
      parts.finish(Parts.ofLocal(client, rollback.number(), rollback.coordinator()), false);
    } else if (request instanceof Request.XaEnlist enlist) {
      return new Reply.Part(branches.enlist(enlist.xid(), enlist.partition()));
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

  private BranchId prepare(Request.PreparePart prepare, ClientIdentity client)
      throws RefusedException {
    check(prepare.consumed());
    ClientSession session = sessions.get(prepare.session());
    session.transactions.local().check(user -> storedBytesOf(user, prepare.consumed()));
    return parts.prepareLocal(
        prepare,
        session.transactions,
        client,
        work -> {
          for (DeliveryNumbers run : prepare.consumed()) {
            consumers.queueConsumer(run.consumer()).yieldTo(run.first(), run.last(), work::claim);
          }
        });
  }

  private void commit(Request.CommitAcross across, ClientIdentity client) throws RefusedException {
    TransactionId id = new TransactionId(TransactionId.Kind.LOCAL, client.id(), across.number());
    for (int partition : across.partitions()) {
      coordinator.checkPartition(partition);
    }
    coordinator.checkNotAborted(id);
    commit(across.commit());
    ClientSession session = sessions.get(across.commit().session());
    store.sequences().advance(session.producerSequence, across.commit().sequence(), true);
    coordinator.commit(id, across.partitions().stream().distinct().toList());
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

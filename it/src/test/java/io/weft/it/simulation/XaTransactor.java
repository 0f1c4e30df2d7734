package io.weft.it.simulation;

import io.weft.core.message.Address;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.transport.ClientLink;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.PendingCall;
import jakarta.jms.JMSException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** An XA session together with its transaction manager, whose log outlives the process. */
final class XaTransactor extends Transactor {
  /** The prepared branches that the manager has decided to commit. It rolls back any other. */
  private final Set<BranchId> log;

  private BranchId branch = new BranchId(1, "", "");
  private @Nullable ClientLink startedOn;

  private interface Answered {
    void accept(PendingCall call) throws JMSException;
  }

  XaTransactor(Application application, Source source, List<Address> targets, Set<BranchId> log) {
    super(application, source, targets);
    this.log = log;
  }

  @Override
  void begin() throws JMSException {
    openSession();
    recover(
        inDoubt -> {
          if (inDoubt.isEmpty()) {
            proceed(super::begin);
          } else {
            branch = inDoubt.get(0);
            world.note(Event.BRANCH_INHERITED, branch);
            finish(true, this::begin);
          }
        });
  }

  private void recover(Consumer<List<BranchId>> then) {
    PendingCall call = engine.connectionState().ask(new Request.XaRecover());
    waitFor(call, () -> then.accept(((Reply.InDoubt) call.get()).xids()));
  }

  /** Makes a call on the first link that there is. */
  private void call(Request request, Answered then) {
    waitFor(
        engine::isUp,
        () -> {
          PendingCall call = engine.call(request);
          waitFor(call, () -> then.accept(call));
        });
  }

  @Override
  void start() {
    branch = new BranchId(1, HexFormat.of().toHexDigits(world.random.nextLong()), "");
    waitFor(
        outbox()::isReady,
        () -> {
          startedOn = engine.link();
          PendingCall call =
              engine.call(new Request.XaStart(outbox().id(), branch, XAResource.TMNOFLAGS, 0));
          waitFor(call, succeeds(call, this::fill, this::next));
        });
  }

  private static Step succeeds(PendingCall call, Step then, Step otherwise) {
    return () -> {
      boolean failed =
          call.hasFailedWith(ErrorCode.LINK_LOST) || call.get() instanceof Reply.XaFailed;
      (failed ? otherwise : then).run();
    };
  }

  @Override
  void end() {
    if (outbox().isUploading()) {
      waitFor(() -> !outbox().isUploading(), this::end);
      return;
    }
    outbox().endTransaction();
    if (startedOn != engine.link() || hasStaleRanges()) {
      receipts.forEach(DeliveryRange::fail);
      engine.call(new Request.Rollback(outbox().id()));
      rollBack();
      return;
    }
    PendingCall call =
        engine.call(
            new Request.XaEnd(
                outbox().id(), branch, XAResource.TMSUCCESS, DeliveryRange.describe(receipts)));
    receipts.forEach(DeliveryRange::forget);
    waitFor(call, succeeds(call, this::complete, this::rollBack));
  }

  private void complete() {
    if (!world.quiet && world.oneIn(10)) {
      rollBack();
    } else if (world.oneIn(4)) {
      waitFor(
          outbox()::isReady,
          () ->
              commit(
                  sequence -> new Request.XaCommitAlone(outbox().id(), sequence, branch),
                  this::next,
                  this::complete,
                  this::next));
    } else {
      call(new Request.XaPrepare(branch), this::onVote);
    }
  }

  private void onVote(PendingCall call) throws JMSException {
    if (call.hasFailedWith(ErrorCode.DISK_FULL)) {
      pause(200, this::complete);
    } else if (call.hasFailedWith(ErrorCode.LINK_LOST)
        || call.hasFailedWith(ErrorCode.ROLLED_BACK)
        || !call.get().equals(new Reply.Vote(XAResource.XA_OK))) {
      rollBack();
    } else {
      world.note(Event.BRANCH_PREPARED, work);
      long run = engine.parameters().incarnation();
      pause(world.upTo(world.quiet ? 1 : 500), () -> recover(inDoubt -> decide(inDoubt, run)));
    }
  }

  private void decide(List<BranchId> inDoubt, long preparedIn) {
    world.check(
        inDoubt.equals(List.of(branch)), "The node does not have just this branch in doubt", work);
    boolean commits = world.quiet || !world.oneIn(4);
    if (commits) {
      log.add(branch);
    }
    work.become(commits ? Work.State.DONE : Work.State.REFUSED);
    if (preparedIn != engine.parameters().incarnation()) {
      world.note(
          commits ? Event.BRANCH_COMMITTED_AFTER_RESTART : Event.BRANCH_ROLLED_BACK_AFTER_RESTART,
          work);
    }
    finish(true, this::next);
  }

  private void rollBack() {
    work.become(Work.State.REFUSED);
    finish(false, this::next);
  }

  /**
   * Repeats the second phase until it is answered. Only a repeated rollback may find a prepared
   * branch gone.
   */
  private void finish(boolean mustBeKnown, Step then) {
    if (log.contains(branch)) {
      waitFor(outbox()::isReady, () -> commitPrepared(then));
      return;
    }
    call(
        new Request.XaRollback(branch),
        call -> {
          if (call.hasFailedWith(ErrorCode.LINK_LOST)) {
            finish(false, then);
            return;
          }
          if (call.get() instanceof Reply.XaFailed failed) {
            world.check(
                !mustBeKnown && failed.code() == XAException.XAER_NOTA, failed.reason(), work);
          }
          then.run();
        });
  }

  private void commitPrepared(Step then) {
    PendingCall call =
        outbox().commit(sequence -> new Request.XaCommit(outbox().id(), sequence, branch));
    waitFor(
        call,
        () -> {
          if (call.hasFailedWith(ErrorCode.ROLLED_BACK)) {
            finish(true, then);
          } else {
            world.check(call.get() instanceof Reply.Done, "A second phase failed", work);
            then.run();
          }
        });
  }
}

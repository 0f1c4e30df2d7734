package io.weft.it.simulation;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.TransactionChannel;
import io.weft.core.message.Address;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.ErrorCode;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** An XA session together with its transaction manager, whose log outlives the process. */
final class XaTransactor extends Transactor {
  /** The prepared branches that the manager has decided to commit. It rolls back any other. */
  private final Set<BranchId> log;

  private XAResource resource;
  private BranchId branch;

  XaTransactor(Application application, Source source, List<Address> targets, Set<BranchId> log) {
    super(application, AckMode.AUTO, source, targets);
    this.log = log;
  }

  @Override
  void recover(TransactionChannel transactions) throws XAException {
    resource = transactions.xaResource(failure -> failure);
    for (Xid inDoubt : resource.recover(XAResource.TMSTARTRSCAN)) {
      branch = BranchId.of(inDoubt);
      world.note(Event.BRANCH_INHERITED, branch);
      finishPrepared();
    }
  }

  @Override
  boolean start(TransactionChannel transactions) throws XAException {
    branch = new BranchId(1, HexFormat.of().toHexDigits(world.random.nextLong()), "");
    try {
      resource.start(branch, XAResource.TMNOFLAGS);
      return true;
    } catch (XAException e) {
      checkExpected(e);
      return false;
    }
  }

  @Override
  void end(TransactionChannel transactions) throws XAException {
    try {
      resource.end(branch, XAResource.TMSUCCESS);
    } catch (XAException e) {
      checkExpected(e);
      rollBack();
      return;
    }
    maybeYield();
    application.onCommitting();
    if (!world.quiet && world.oneIn(10)) {
      rollBack();
    } else if (world.oneIn(4)) {
      commitInOnePhase();
    } else if (prepare()) {
      decide();
    } else {
      rollBack();
    }
  }

  private void commitInOnePhase() throws XAException {
    long losses = application.lostLinks();
    work.become(Work.State.ASKED);
    try {
      resource.commit(branch, true);
      onDecided(true, losses);
    } catch (XAException e) {
      if (e.errorCode < XAException.XA_RBBASE && e.errorCode != XAException.XAER_NOTA) {
        throw e;
      }
      onDecided(false, losses);
    }
  }

  private boolean prepare() throws XAException {
    try {
      return resource.prepare(branch) == XAResource.XA_OK;
    } catch (XAException e) {
      checkExpected(e);
      return false;
    }
  }

  private void decide() throws XAException {
    world.note(Event.BRANCH_PREPARED, work);
    long preparedIn = engines.first().parameters().incarnation();
    sleep(world.upTo(world.quiet ? 1 : 500));
    world.check(
        List.of(resource.recover(XAResource.TMSTARTRSCAN)).equals(List.of(branch)),
        "The node does not have just this branch in doubt",
        work);
    boolean commits = world.quiet || !world.oneIn(4);
    if (commits) {
      log.add(branch);
    }
    work.become(commits ? Work.State.DONE : Work.State.REFUSED);
    if (preparedIn != engines.first().parameters().incarnation()) {
      world.note(
          commits ? Event.BRANCH_COMMITTED_AFTER_RESTART : Event.BRANCH_ROLLED_BACK_AFTER_RESTART,
          work);
    }
    finishPrepared();
  }

  /** The second phase, which must not fail, whatever happens to the link or the node. */
  private void finishPrepared() throws XAException {
    application.onCommitting();
    if (log.contains(branch)) {
      resource.commit(branch, false);
    } else {
      resource.rollback(branch);
    }
  }

  /** Rolls back a branch that the node may have rolled back already. */
  private void rollBack() throws XAException {
    work.become(Work.State.REFUSED);
    try {
      resource.rollback(branch);
    } catch (XAException e) {
      if (e.errorCode != XAException.XAER_NOTA) {
        throw e;
      }
    }
  }

  /** Rethrows all but a lost link, and the node's word that the branch has been rolled back. */
  private static void checkExpected(XAException e) throws XAException {
    boolean isExpected =
        e.getCause() instanceof ClientException cause
            ? cause.code() == ErrorCode.LINK_LOST || cause.code() == ErrorCode.ROLLED_BACK
            : e.errorCode >= XAException.XA_RBBASE || e.errorCode == XAException.XAER_NOTA;
    if (!isExpected) {
      throw e;
    }
  }
}

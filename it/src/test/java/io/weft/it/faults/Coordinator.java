package io.weft.it.faults;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.BranchId;
import io.weft.it.faults.History.Work;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * A transaction manager that forwards messages in two phases, and keeps one more branch prepared
 * from start to end. One thread runs its transactions, and another may hold them up.
 */
final class Coordinator {
  private final XAResource xa;
  private final Reader reader;
  private final Work lasting;
  private volatile boolean toHold;
  private volatile boolean holding;

  Coordinator(History history, XAJMSContext context, Reader reader, List<Letter> kept)
      throws JMSException, XAException {
    this.reader = reader;
    xa = context.getXAResource();
    Work work;
    do {
      work = history.begin("lasting branch");
    } while (!prepares(
        work,
        each -> {
          for (Letter letter : kept) {
            context.createProducer().send(queue(letter.place()), each.sending(letter, context));
          }
          return true;
        }));
    lasting = work;
  }

  private interface Filling {
    /** Says whether it has put anything in the branch. */
    boolean fill(Work work) throws JMSException;
  }

  private static Xid xid(Work work) {
    return new BranchId(1, HexFormat.of().toHexDigits(work.number), "");
  }

  private static List<Xid> inDoubt(XAResource resource) throws XAException {
    Xid[] all = resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
    return Stream.of(all).<Xid>map(BranchId::of).toList();
  }

  /** Makes the next transaction wait between its phases, or lets it go on. */
  void hold(boolean wanted) {
    toHold = wanted;
  }

  boolean isHolding() {
    return holding;
  }

  /** One transaction, of which every tenth is rolled back after its vote. */
  void transact(Random random) throws JMSException, XAException, InterruptedException {
    Work work = reader.begin();
    if (!prepares(work, each -> reader.take(each, 1 + random.nextInt(20)))) {
      return;
    }
    while (toHold) {
      holding = true;
      Thread.sleep(5);
    }
    holding = false;
    assertThat(inDoubt(xa))
        .as("the branches in doubt")
        .containsExactlyInAnyOrder(xid(lasting), xid(work));
    if (random.nextInt(10) == 0) {
      xa.rollback(xid(work));
      onRolledBack(work);
    } else {
      xa.commit(xid(work), false);
      work.confirmed();
    }
  }

  /** Rolls the branch back unless it gets a vote. */
  private boolean prepares(Work work, Filling filling) throws JMSException, XAException {
    try {
      xa.start(xid(work), XAResource.TMNOFLAGS);
      boolean filled = filling.fill(work);
      xa.end(xid(work), XAResource.TMSUCCESS);
      if (filled) {
        assertThat(xa.prepare(xid(work))).as("the vote").isEqualTo(XAResource.XA_OK);
        return true;
      }
    } catch (XAException e) {
      allow(e, XAException.XA_RBCOMMFAIL, XAException.XAER_NOTA, XAException.XAER_RMFAIL);
    }
    try {
      xa.rollback(xid(work));
    } catch (XAException e) {
      allow(e, XAException.XAER_NOTA);
    }
    onRolledBack(work);
    return false;
  }

  private static void allow(XAException e, Integer... codes) throws XAException {
    if (!List.of(codes).contains(e.errorCode)) {
      throw e;
    }
  }

  /** A branch can outlive its link, and its messages do not overtake those fetched on the next. */
  private void onRolledBack(Work work) {
    work.rolledBack();
    reader.reopen();
  }

  /** Commits the lasting branch as a manager does after a restart, over another connection. */
  void recover(XAResource other) throws XAException {
    assertThat(inDoubt(other)).as("the branches in doubt at the end").containsExactly(xid(lasting));
    other.commit(xid(lasting), false);
    lasting.confirmed();
    assertThat(inDoubt(other)).as("the branches in doubt after recovery").isEmpty();
  }
}

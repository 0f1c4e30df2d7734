package io.weft.node.transaction;

import io.weft.core.protocol.BranchId;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.SendTarget;
import io.weft.node.queue.ClaimedDelivery;
import io.weft.node.queue.StoredMessage;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that one session works in: its local one, or an XA branch, and the branches that
 * it has suspended. For the node's thread.
 */
public final class SessionTransactions {
  /** The XA branch that the session is working in, if any. */
  @Nullable XaBranch branch;

  /** The XA branches in which the session has suspended its work. */
  final Set<XaBranch> suspended = new HashSet<>();

  private Transaction local;

  public SessionTransactions(Transaction local) {
    this.local = local;
  }

  public Transaction local() {
    return local;
  }

  /** Gives up the local transaction, and begins the next in an empty one. */
  Transaction replaceLocal(Transaction empty) {
    Transaction old = local;
    local = empty;
    return old;
  }

  /** Adds a send to the transaction that the session is working in. */
  public void stage(SendTarget destination, StoredMessage message, ClientIdentity sender) {
    if (branch == null) {
      local.stage(destination, message, sender);
    } else if (!branch.isDoomed()) {
      branch.work.stage(destination, message, sender);
    }
  }

  /** Marks the transaction that the session is working in as rollback-only. */
  public void doom(String why) {
    (branch == null ? local : branch.work).doom(why);
  }

  /** Whether the session is working in this XA branch. */
  public boolean isIn(BranchId xid) {
    return branch != null && branch.xid.equals(xid);
  }

  /** Hands a delivery over to the branch that the session {@link #isIn}. */
  public void claim(ClaimedDelivery delivery) {
    Objects.requireNonNull(branch).work.claim(delivery);
  }

  /** Has a connection told the outcome of the branch that the session {@link #isIn}. */
  public void watch(long origin) {
    Objects.requireNonNull(branch).watchers.add(origin);
  }

  /** Ends or suspends the session's work in the branch that it {@link #isIn}. */
  public void end(int flags) throws XAException {
    Objects.requireNonNull(branch).endActive(this, flags);
  }

  /**
   * Detaches a closed or lost session from its transactions. The local one is rolled back, and so
   * is a branch whose work the session had neither ended nor suspended.
   */
  public void close(boolean clean) {
    local.rollback();
    XaBranch active = branch;
    if (active != null) {
      active.remove(this);
      active.doom(clean ? XaBranch.Doom.ASKED : XaBranch.Doom.LINK_LOST);
    }
    suspended.forEach(each -> each.remove(this));
  }
}

package io.weft.ra.connect;

import io.weft.jms.spi.Containers;
import jakarta.jms.XASession;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** A session's XA resource, which knows whether the session is in a branch. Any thread may call. */
public final class SessionResource extends ForwardingResource {
  private final XASession session;
  private final XAResource delegate;
  private final Runnable onAborted;
  private volatile @Nullable Branch branch;

  private record Branch(Xid xid, Thread worker, AtomicBoolean failed) {}

  /**
   * Wraps a session's XA resource.
   *
   * @param onAborted runs before a branch is failed by a thread other than the one that started it,
   *     as on a timeout
   */
  public SessionResource(XASession session, Runnable onAborted) {
    this.session = session;
    this.delegate = session.getXAResource();
    this.onAborted = onAborted;
  }

  @Override
  XAResource delegate() {
    return delegate;
  }

  public boolean isInBranch() {
    return branch != null;
  }

  /** Marks the current branch rollback-only. */
  public void failBranch() {
    Branch current = branch;
    if (current != null) {
      current.failed().set(true);
    }
  }

  /**
   * Rolls back the branch that the session is still in, if any, and frees the session for its next
   * user.
   */
  public void abandonBranch() throws XAException {
    Branch current = branch;
    if (current != null) {
      branch = null;
      delegate.end(current.xid(), TMFAIL);
      delegate.rollback(current.xid());
    }
    Containers.clearAbort(session);
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    delegate.start(xid, flags);
    branch = new Branch(xid, Thread.currentThread(), new AtomicBoolean());
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    Branch current = branch;
    if (current == null || !same(current.xid(), xid)) {
      delegate.end(xid, flags);
      return;
    }
    if (flags == TMFAIL && !current.worker().equals(Thread.currentThread())) {
      onAborted.run();
    }
    branch = null;
    delegate.end(xid, current.failed().get() ? TMFAIL : flags);
  }

  private static boolean same(Xid one, Xid other) {
    return one.getFormatId() == other.getFormatId()
        && Arrays.equals(one.getGlobalTransactionId(), other.getGlobalTransactionId())
        && Arrays.equals(one.getBranchQualifier(), other.getBranchQualifier());
  }
}

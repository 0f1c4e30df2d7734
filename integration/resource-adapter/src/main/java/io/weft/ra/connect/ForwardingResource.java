package io.weft.ra.connect;

import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** An XA resource that delegates to one of the provider's. */
abstract class ForwardingResource implements XAResource {
  abstract XAResource delegate() throws XAException;

  @Override
  public void start(Xid xid, int flags) throws XAException {
    delegate().start(xid, flags);
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    delegate().end(xid, flags);
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    return delegate().prepare(xid);
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    delegate().commit(xid, onePhase);
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    delegate().rollback(xid);
  }

  @Override
  public void forget(Xid xid) throws XAException {
    delegate().forget(xid);
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    return delegate().recover(flags);
  }

  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    return other instanceof ForwardingResource ours && delegate().isSameRM(ours.delegate());
  }

  @Override
  public int getTransactionTimeout() throws XAException {
    return delegate().getTransactionTimeout();
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    return delegate().setTransactionTimeout(seconds);
  }
}

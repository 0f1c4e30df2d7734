package io.weft.ra.outbound;

import io.weft.core.protocol.BranchId;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** A local transaction, which is a branch of its own that commits in one phase. */
final class LocalBranch implements LocalTransaction {
  private static final int FORMAT = 0x57656674;

  private final XAResource resource;
  private volatile @Nullable Xid current;

  LocalBranch(XAResource resource) {
    this.resource = resource;
  }

  @Override
  public void begin() throws ResourceException {
    Xid xid = new BranchId(FORMAT, UUID.randomUUID().toString().replace("-", ""), "01");
    try {
      resource.start(xid, XAResource.TMNOFLAGS);
      current = xid;
    } catch (XAException e) {
      throw failure("begin", e);
    }
  }

  @Override
  public void commit() throws ResourceException {
    Xid xid = take();
    try {
      resource.end(xid, XAResource.TMSUCCESS);
      resource.commit(xid, true);
    } catch (XAException e) {
      throw failure("commit", e);
    }
  }

  @Override
  public void rollback() throws ResourceException {
    Xid xid = take();
    try {
      resource.end(xid, XAResource.TMFAIL);
      resource.rollback(xid);
    } catch (XAException e) {
      if (e.errorCode < XAException.XA_RBBASE && e.errorCode != XAException.XAER_NOTA) {
        throw failure("roll back", e);
      }
    }
  }

  private Xid take() throws ResourceException {
    Xid xid = current;
    if (xid == null) {
      throw new LocalTransactionException("No local transaction has begun");
    }
    current = null;
    return xid;
  }

  private static ResourceException failure(String verb, XAException cause) {
    return new LocalTransactionException(
        "Cannot " + verb + " a local transaction: " + cause.getMessage(), cause);
  }
}

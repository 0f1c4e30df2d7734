package io.weft.ra.outbound;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.nio.charset.StandardCharsets;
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

  private record RandomXid(String id) implements Xid {
    @Override
    public int getFormatId() {
      return FORMAT;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return id.getBytes(StandardCharsets.US_ASCII);
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  LocalBranch(XAResource resource) {
    this.resource = resource;
  }

  @Override
  public void begin() throws ResourceException {
    Xid xid = new RandomXid(UUID.randomUUID().toString());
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

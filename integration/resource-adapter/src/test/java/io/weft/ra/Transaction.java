package io.weft.ra;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A global transaction, with a branch for each resource. */
final class Transaction {
  private final Map<XAResource, Xid> branches = new LinkedHashMap<>();

  private record RandomXid(byte[] getGlobalTransactionId, byte[] getBranchQualifier)
      implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }
  }

  void enlist(XAResource resource) throws XAException {
    Xid xid = new RandomXid(UUID.randomUUID().toString().getBytes(), new byte[] {1});
    resource.start(xid, XAResource.TMNOFLAGS);
    branches.put(resource, xid);
  }

  void prepare() throws XAException {
    for (XAResource resource : List.copyOf(branches.keySet())) {
      resource.end(branches.get(resource), XAResource.TMSUCCESS);
      if (resource.prepare(branches.get(resource)) == XAResource.XA_RDONLY) {
        branches.remove(resource);
      }
    }
  }

  void commit() throws XAException {
    prepare();
    for (Map.Entry<XAResource, Xid> branch : branches.entrySet()) {
      branch.getKey().commit(branch.getValue(), false);
    }
  }

  void rollback() throws XAException {
    for (Map.Entry<XAResource, Xid> branch : branches.entrySet()) {
      branch.getKey().end(branch.getValue(), XAResource.TMFAIL);
      branch.getKey().rollback(branch.getValue());
    }
  }
}

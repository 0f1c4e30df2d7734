package io.weft.node.broker;

import io.weft.core.control.BranchId;
import io.weft.core.control.Request;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** One branch of a global transaction. */
final class Branch {
  final BranchId xid;
  final Transaction work;

  /** The sessions that are working in it, and those that have suspended their work. */
  final Set<PeerSession> active = new LinkedHashSet<>();

  final Set<PeerSession> suspended = new LinkedHashSet<>();

  /** The connections that have worked in it. */
  final Set<Long> origins = new HashSet<>();

  boolean prepared;

  /** The XA code that says why its work was rolled back early, or 0. */
  int doom;

  /** Until it times out or, once doomed, until it is forgotten. */
  long ticksLeft;

  Branch(BranchId xid, Transaction work) {
    this.xid = xid;
    this.work = work;
  }

  void doom(int code) {
    if (doom == 0) {
      doom = code;
      ticksLeft = Request.XaStart.DEFAULT_TIMEOUT_SECONDS;
      work.rollback();
    }
  }

  boolean isInUse() {
    return !active.isEmpty() || !suspended.isEmpty();
  }
}

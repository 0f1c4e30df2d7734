package io.weft.jms.session;

import io.weft.core.control.BranchId;
import io.weft.jms.engine.Receipt;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a connection must still do for its global transactions: redeliver its plain subscribers'
 * messages on a rollback, and keep its queues in order. Needs the lock.
 */
final class LocalBranches {
  /** Branches that are completed through another connection are never reported, so old ones go. */
  private static final int LIMIT = 10_000;

  private final Map<BranchId, Held> held = new LinkedHashMap<>();

  private static final class Held {
    final Set<WeftSession> sessions = new LinkedHashSet<>();
    final List<Receipt> receipts = new ArrayList<>();

    /** The node voted read-only, and has forgotten the branch. */
    boolean onlyLocal;
  }

  void hold(BranchId branch, WeftSession session, List<Receipt> receipts) {
    Held entry = held.computeIfAbsent(branch, key -> new Held());
    entry.sessions.add(session);
    receipts.stream().filter(Receipt::isLocal).forEach(entry.receipts::add);
    if (held.size() > LIMIT) {
      held.remove(held.keySet().iterator().next());
    }
  }

  boolean keepIfLocal(BranchId branch) {
    Held entry = held.get(branch);
    if (entry != null) {
      entry.onlyLocal = true;
    }
    return entry != null;
  }

  boolean isOnlyLocal(BranchId branch) {
    Held entry = held.get(branch);
    return entry != null && entry.onlyLocal;
  }

  /** Gives back what was fetched ahead, so that the messages that come back are first again. */
  void beforeRollback(BranchId branch) {
    Held entry = held.get(branch);
    if (entry != null) {
      entry.sessions.forEach(WeftSession::rest);
    }
  }

  void finish(BranchId branch, boolean committed) {
    if (!committed) {
      beforeRollback(branch);
    }
    Held entry = held.remove(branch);
    if (entry != null) {
      entry.receipts.forEach(committed ? Receipt::forget : Receipt::fail);
    }
  }
}

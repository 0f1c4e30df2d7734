package io.weft.client.session;

import io.weft.client.engine.DeliveryRange;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks what a connection must do when one of its XA branches is rolled back: redeliver its plain
 * subscribers' messages, keep its queues in order, and tell the sessions that wait for the outcome.
 * Needs the lock.
 */
final class LocalBranches {
  /**
   * The most branches tracked. The notification of an outcome can be lost with a link, so the
   * oldest are evicted.
   */
  private static final int LIMIT = 10_000;

  private final Map<BranchId, Held> held = new LinkedHashMap<>();

  private static final class Held {
    final Set<SessionState> sessions = new LinkedHashSet<>();
    final List<DeliveryRange> ranges = new ArrayList<>();
    final Set<AbortGuard> waiting = new LinkedHashSet<>();
    Reply.@Nullable Opened preparedOn;
  }

  private Held entry(BranchId branch) {
    Held entry = held.computeIfAbsent(branch, key -> new Held());
    if (held.size() > LIMIT) {
      finish(held.keySet().iterator().next(), true);
    }
    return entry;
  }

  void hold(BranchId branch, SessionState session, List<DeliveryRange> ranges) {
    Held entry = entry(branch);
    entry.sessions.add(session);
    ranges.stream().filter(DeliveryRange::isLocal).forEach(entry.ranges::add);
  }

  /** Has a guard told of the outcome, through whichever resource the branch is completed. */
  void watch(BranchId branch, AbortGuard guard) {
    entry(branch).waiting.add(guard);
  }

  void onPrepared(BranchId branch, Reply.Opened node) {
    entry(branch).preparedOn = node;
  }

  /** The node that prepared a branch, if it did so for this connection. */
  Reply.@Nullable Opened preparedOn(BranchId branch) {
    Held entry = held.get(branch);
    return entry == null ? null : entry.preparedOn;
  }

  void finish(BranchId branch, boolean committed) {
    Held entry = held.remove(branch);
    if (entry == null) {
      return;
    }
    entry.waiting.forEach(guard -> guard.onOutcome(branch, committed));
    if (!committed) {
      // Gives back what was fetched ahead, so that the messages that come back are first again.
      entry.sessions.forEach(SessionState::returnPrefetched);
      entry.ranges.forEach(DeliveryRange::fail);
    }
  }
}

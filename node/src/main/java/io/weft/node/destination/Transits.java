package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.node.partition.TransitTarget;
import io.weft.node.policy.Policy;
import io.weft.node.queue.QueueContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A partition's transit queues, which are made on first use. For the node's thread. */
public final class Transits {
  private final Map<TransitTarget, Transit> byTarget = new LinkedHashMap<>();
  private final QueueContext context;
  private Consumer<Transit> onNew = transit -> {};

  Transits(QueueContext context) {
    this.context = context;
  }

  /** Sets who is told of each transit queue, those that exist included. */
  public void onEach(Consumer<Transit> listener) {
    onNew = listener;
    all().forEach(listener);
  }

  public List<Transit> all() {
    return List.copyOf(byTarget.values());
  }

  int count() {
    return byTarget.size();
  }

  @Nullable Transit existing(TransitTarget target) {
    return byTarget.get(target);
  }

  Transit create(TransitTarget target, Policy policy) {
    Transit made = new Transit(context, target, policy);
    byTarget.put(target, made);
    onNew.accept(made);
    return made;
  }

  /** Has the policies name anew the transit queues that they need. */
  void beginPolicies() {
    for (Transit each : all()) {
      each.isInPolicies = false;
      each.collectFrom(null);
    }
  }

  /**
   * Deletes the transit queues that are no longer needed. One is kept while messages keep coming,
   * even for a destination that now lives here, so that none overtakes another.
   *
   * @param onReplaced runs if the policies must now name a destination in place of its transit
   *     queue
   */
  void sweep(Predicate<Address> isHere, Runnable onReplaced) {
    for (Transit each : all()) {
      each.sweep();
      if (isNeedless(each, isHere)) {
        boolean wasRouted = each.isRouted;
        each.isRouted = false;
        if (!wasRouted) {
          // What was routed to it earlier reaches it at the sync.
          context.store().whenSynced(() -> discardIfUnused(each, isHere, onReplaced));
        }
      }
    }
  }

  private static boolean isNeedless(Transit transit, Predicate<Address> isHere) {
    return transit.isUnused() && (!transit.isInPolicies || isHere.test(transit.address()));
  }

  private void discardIfUnused(Transit transit, Predicate<Address> isHere, Runnable onReplaced) {
    if (!transit.isRouted
        && isNeedless(transit, isHere)
        && byTarget.remove(transit.target(), transit)) {
      transit.delete();
      if (transit.isInPolicies) {
        onReplaced.run();
      }
    }
  }
}

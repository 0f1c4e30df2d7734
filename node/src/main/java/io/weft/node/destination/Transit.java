package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.node.partition.TransitTarget;
import io.weft.node.policy.LetterQueue;
import io.weft.node.policy.Policy;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import io.weft.node.queue.QueueContext;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Entry;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Stands in for a destination or a subscription of another partition, and holds what is sent or
 * moved to it until that has been shipped. It follows that destination's forwards and filter, since
 * all partitions have the same policies. For the node's thread.
 */
public final class Transit extends QueueDestination {
  private static final RedeliveryPolicy AT_ONCE = new RedeliveryPolicy(-1, 0, 1, 0, 0, false);
  private static final LetterQueue DROP = new LetterQueue("none", "");

  private final TransitTarget target;

  /** Whether a policy forwards to it, or has it collect from a topic. */
  boolean isInPolicies;

  /** Whether a message has been routed to it since this was last cleared. */
  boolean isRouted;

  Transit(QueueContext context, TransitTarget target, Policy policy) {
    super(
        new MessageQueue(
            context,
            new Origin(Origin.Kind.QUEUE, target.address()),
            forWaiting(target, policy),
            new Entry.TransitDefined(target)),
        null);
    this.target = target;
  }

  /** Its messages wait as in any queue, but all else about their delivery is the destination's. */
  private static Policy forWaiting(TransitTarget target, Policy policy) {
    return new Policy(
        AT_ONCE,
        policy.deadLetters(),
        target.address().isTopic() ? DROP : policy.expired(),
        policy.quota(),
        false,
        "",
        null,
        policy.slowSubscriber(),
        0,
        false,
        Long.MAX_VALUE,
        List.of(),
        false,
        false,
        true,
        Policy.ANY_PARTITION);
  }

  public TransitTarget target() {
    return target;
  }

  @Override
  void setPolicy(Policy newPolicy, Function<Address, Destination> find) {
    super.setPolicy(newPolicy, find);
    queue().setPolicy(forWaiting(target, newPolicy));
  }

  @Override
  public boolean isPlain() {
    return false;
  }

  @Override
  void addQueues(StoredMessage message, ClientIdentity sender, Routing into) {
    isRouted = true;
    into.needsSender |= target.keepsSenders();
    super.addQueues(message, sender, into);
  }

  /** Whether it stands in for one of these destinations, or collects from one. */
  boolean takesFrom(Set<Address> entered) {
    Address topic = topic();
    return entered.contains(address())
        || (topic != null
            && entered.stream()
                .anyMatch(
                    each -> each.isTopic() && new Wildcard(topic.name()).matches(each.name())));
  }

  /** A message that waits for its sync counts too, since it must not be overtaken either. */
  @Override
  boolean holdsNothing() {
    return super.holdsNothing() && !queue().load().isExpecting();
  }

  @Override
  public String whyFull() {
    return "its messages wait for its partition to take them, and " + super.whyFull();
  }

  @Override
  public void describe(List<NodeSnapshot.Backlog> rows) {
    if (!queue().isEmpty()) {
      rows.add(
          NodeSnapshot.Backlog.inTransitTo(
              address(), queue().holdsBackProducers(), queue().flow()));
    }
  }
}

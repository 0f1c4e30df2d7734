package io.weft.node.destination;

import io.weft.core.message.MessageView;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import io.weft.core.settings.Printable;
import io.weft.node.partition.PlacementKey;
import io.weft.node.queue.MessageQueue;
import io.weft.node.store.Owner;
import org.jspecify.annotations.Nullable;

/** A durable or shared subscription: a queue that a topic fills. */
public record NamedSubscription(
    Key key,
    SubscriptionSpec spec,
    Topic topic,
    @Nullable MessageSelector selector,
    MessageQueue queue,
    Owner owner) {
  /**
   * A subscription's name. Durable subscriptions, shared or not, have one namespace, and
   * non-durable ones another.
   */
  public record Key(String clientId, String name, boolean durable) {
    PlacementKey placement() {
      return PlacementKey.ofSubscription(clientId, name, durable);
    }

    @Override
    public String toString() {
      return "subscription "
          + Printable.quote(name)
          + (clientId.isEmpty() ? "" : " of client " + Printable.quote(clientId));
    }
  }

  NodeSnapshot.Backlog describe() {
    return new NodeSnapshot.Backlog(
        spec.topic(),
        key.name(),
        key.clientId(),
        key.durable(),
        queue.holdsBackProducers(),
        queue.flow(),
        NodeSnapshot.Paths.NONE,
        NodeSnapshot.Location.in(0));
  }

  boolean wants(MessageView message, ClientIdentity sender) {
    return !(spec.noLocal() && key.clientId().equals(sender.clientId()))
        && (selector == null || selector.matches(message, 1));
  }
}

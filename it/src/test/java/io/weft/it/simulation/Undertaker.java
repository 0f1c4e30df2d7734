package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.InboxGroup;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Request;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Empties the queue of dead letters, or that of expired messages. */
final class Undertaker extends Actor {
  private final Set<Integer> seen = new HashSet<>();
  private final Address queue;
  private final Consumer<Sent> witness;

  Undertaker(Application application, Address queue, Consumer<Sent> witness) {
    super(application);
    this.queue = queue;
    this.witness = witness;
  }

  @Override
  void begin() throws ClientException {
    open(
        queue,
        new Request.Locate(queue, false),
        inboxes -> inboxes.consume(queue, "", ConsumeMode.AT_LEAST_ONCE),
        consumer -> proceed(() -> receive(consumer)));
  }

  private void receive(InboxGroup consumer) throws ClientException {
    Delivery delivery = peek(consumer, queue);
    if (delivery != null) {
      Sent message = application.history.identify(delivery);
      // Each of a topic's subscriptions may discard its own copy.
      world.check(
          delivery.count() > 1 || message.to().isTopic() || seen.add(message.number()),
          "A message was discarded twice",
          message);
      if (message.partition() != engine.partition()) {
        world.note(Event.DISCARDED_ACROSS_PARTITIONS, message);
      }
      witness.accept(message);
      consumer.source().take(delivery, null).acknowledge();
    }
  }

  @Override
  boolean isIdle() {
    return engine != null;
  }
}

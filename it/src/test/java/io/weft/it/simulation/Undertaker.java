package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Inbox;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import java.util.function.Consumer;

/** Empties the queue of dead letters, or that of expired messages. */
final class Undertaker extends Actor {
  private final Address queue;
  private final Consumer<Sent> witness;

  Undertaker(Application application, String queue, Consumer<Sent> witness) {
    super(application);
    this.queue = new Address(Address.Kind.QUEUE, queue);
    this.witness = witness;
  }

  @Override
  void begin() throws ClientException {
    Inbox inbox = engine.inboxes().consume(queue, "", ConsumeMode.AT_LEAST_ONCE);
    proceed(() -> receive(inbox));
  }

  private void receive(Inbox inbox) throws ClientException {
    Delivery delivery = peek(inbox);
    if (delivery != null) {
      witness.accept(application.history.identify(delivery));
      inbox.take(delivery, null).acknowledge();
    }
  }

  @Override
  boolean isIdle() {
    return true;
  }
}

package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.InboxGroup;
import io.weft.core.protocol.Request;

/** Consumes with automatic acknowledgement. Now and then it falls behind, or closes and reopens. */
final class Receiver extends Actor {
  private final Source source;
  private boolean receiving;

  Receiver(Application application, Source source) {
    super(application);
    this.source = source;
  }

  @Override
  void begin() throws ClientException {
    if (source.needsClientId()) {
      Engine first = engines.of(Engines.FIRST_PARTITION);
      Request claim = new Request.ClaimClientId("receiver");
      waitFor(
          first::hasOpened, () -> waitFor(first.connectionState().ask(claim), this::openConsumer));
    } else {
      openConsumer();
    }
  }

  private void openConsumer() {
    open(
        source.address,
        source.place(),
        source::open,
        consumer -> {
          source.onOpened();
          proceed(() -> receive(consumer));
        });
  }

  private void receive(InboxGroup consumer) throws ClientException {
    receiving = true;
    Delivery delivery = peek(consumer, source.address);
    if (delivery == null) {
      return;
    }
    source.onAcknowledged(delivery, consumer.source());
    consumer.source().take(delivery, null).acknowledge();
    if (delivery.isPersistent()) {
      engine.flushAll();
    }
    if (!world.quiet && world.oneIn(80)) {
      receiving = false;
      if (world.oneIn(2)) {
        pause(world.upTo(4000), () -> receive(consumer));
      } else {
        world.note(Event.CONSUMER_CLOSED, this);
        waitFor(consumer.close(), () -> pause(world.upTo(4000), this::openConsumer));
      }
    }
  }

  @Override
  boolean isIdle() {
    return receiving;
  }
}

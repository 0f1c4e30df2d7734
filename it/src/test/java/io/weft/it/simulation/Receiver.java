package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.Inbox;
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
        inbox -> {
          source.onOpened();
          proceed(() -> receive(inbox));
        });
  }

  private void receive(Inbox inbox) throws ClientException {
    receiving = true;
    Delivery delivery = peek(inbox);
    if (delivery == null) {
      return;
    }
    source.onAcknowledged(delivery, inbox);
    inbox.take(delivery, null).acknowledge();
    if (delivery.isPersistent()) {
      engine.flushAll();
    }
    if (!world.quiet && world.oneIn(80)) {
      receiving = false;
      if (world.oneIn(2)) {
        pause(world.upTo(4000), () -> receive(inbox));
      } else {
        world.note(Event.CONSUMER_CLOSED, this);
        waitFor(inbox.close(), () -> pause(world.upTo(4000), this::openConsumer));
      }
    }
  }

  @Override
  boolean isIdle() {
    return receiving;
  }
}

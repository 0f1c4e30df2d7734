package io.weft.it.simulation;

import io.weft.core.protocol.Request;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.Inbox;
import io.weft.jms.engine.PendingCall;
import jakarta.jms.JMSException;

/** Consumes with automatic acknowledgement. Now and then it falls behind, or closes and reopens. */
final class Receiver extends Actor {
  private final Source source;
  private boolean receiving;

  Receiver(Application application, Source source) {
    super(application);
    this.source = source;
  }

  @Override
  void begin() throws JMSException {
    if (source.needsClientId()) {
      PendingCall claim = engine.connectionState().ask(new Request.ClaimClientId("receiver"));
      waitFor(claim, this::openConsumer);
    } else {
      openConsumer();
    }
  }

  private void openConsumer() throws JMSException {
    open(source, inbox -> proceed(() -> receive(inbox)));
  }

  private void receive(Inbox inbox) throws JMSException {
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

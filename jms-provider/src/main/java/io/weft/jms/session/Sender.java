package io.weft.jms.session;

import io.weft.core.frame.FrameKind;
import io.weft.core.message.Address;
import io.weft.core.settings.ClientSettings;
import io.weft.core.wait.Deadline;
import io.weft.jms.client.Client;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.Outbox;
import io.weft.jms.engine.Route;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Sends one session's messages, waiting for room and for the node's word where it must. */
final class Sender {
  /** The most that a connection packs while its link has no credit. */
  private static final int BACKLOG = 256 * 1024;

  /** How long an interrupt is put off for a send that has left, so that its fate is known. */
  private static final long SETTLING_MILLIS = 500;

  private final WeftSession session;
  private final Client client;
  private final Engine engine;
  private final Outbox outbox;
  private final long sendTimeout;
  private @Nullable WeftDestination lastDestination;
  private @Nullable Route lastRoute;

  /** What a producer asks for one message. Times are in milliseconds. */
  record Terms(boolean persistent, int priority, long timeToLive, long delay) {}

  Sender(WeftSession session, Outbox outbox) {
    this.session = session;
    this.outbox = outbox;
    client = session.client;
    engine = client.engine();
    sendTimeout = client.settings().get(ClientSettings.SEND_TIMEOUT);
  }

  void checkExists(Address address) throws JMSException {
    client.lock();
    try {
      client.await(engine.routes().to(address).binding());
    } finally {
      client.unlock();
    }
  }

  /** Sends a message; {@code producer} tells whether its producer has been closed meanwhile. */
  void send(
      WeftProducer producer,
      WeftDestination destination,
      Message original,
      Terms terms,
      @Nullable CompletionListener listener)
      throws JMSException {
    WeftMessage message = Messages.adopt(original, session.messageContext());

    client.lock();
    try {
      if (listener != null) {
        session.completions.awaitRoom();
      }
      Route route = openRoute(producer, destination);
      if (listener != null) {
        session.completions.checkAccepting();
      }
      boolean transacted = session.mode == AckMode.TRANSACTED;
      boolean waits = listener == null && terms.persistent() && !transacted;
      long sequence = outbox.nextSequence();
      long now = System.currentTimeMillis();
      message.stamp(
          destination,
          terms.persistent(),
          terms.priority(),
          now,
          terms.timeToLive() > 0 ? later(now, terms.timeToLive()) : 0,
          later(now, terms.delay()),
          outbox.name(),
          sequence);
      if (message != original) {
        Messages.copyHeaders(message, original);
      }
      int pending = engine.pending();
      outbox.send(
          route,
          (waits || listener != null ? FrameKind.CONFIRMED : 0)
              | (transacted ? FrameKind.TRANSACTED : 0),
          message::encode);
      if (waits) {
        awaitConfirmation(sequence);
      } else {
        if (listener != null) {
          session.completions.add(sequence, original, listener);
        }
        client.sent(pending);
      }
    } finally {
      client.unlock();
    }
  }

  private static long later(long now, long millis) {
    return millis > Long.MAX_VALUE - now ? Long.MAX_VALUE : now + millis;
  }

  private Route openRoute(WeftProducer producer, WeftDestination destination) throws JMSException {
    Route route = destination.equals(lastDestination) ? lastRoute : null;
    Deadline deadline = null;
    while (true) {
      producer.checkOpen();
      engine.checkAlive();
      if (outbox.isReady() && (route == null || route.isClosed())) {
        route = engine.routes().to(destination.address());
        lastDestination = destination;
        lastRoute = route;
      }
      if (route != null && hasRoom(route)) {
        return route;
      }
      if (deadline == null) {
        deadline = sendTimeout == 0 ? Deadline.NEVER : Deadline.afterMillis(sendTimeout);
      }
      if (route == null || !outbox.isReady()) {
        await(outbox::isReady, producer, destination, deadline);
      } else {
        awaitRoom(producer, route, destination, deadline);
      }
    }
  }

  private boolean hasRoom(Route route) {
    return route.isOpen() && outbox.isReady() && engine.pending() < BACKLOG;
  }

  private void awaitRoom(
      WeftProducer producer, Route route, WeftDestination destination, Deadline deadline)
      throws JMSException {
    route.hold();
    try {
      client.awaitUninterruptibly(route.binding()::isDone, Deadline.afterMillis(SETTLING_MILLIS));
      await(() -> route.isClosed() || hasRoom(route), producer, destination, deadline);
      if (route.binding().isDone()) {
        route.binding().get();
      }
    } finally {
      route.release();
    }
  }

  private void await(
      BooleanSupplier condition,
      WeftProducer producer,
      WeftDestination destination,
      Deadline deadline)
      throws JMSException {
    BooleanSupplier ready = () -> condition.getAsBoolean() || engine.failure() != null;
    if (!client.await(
        () -> ready.getAsBoolean() || session.isClosing() || producer.isClosed(), deadline)) {
      throw new ResourceAllocationException(
          (engine.isUp()
                  ? "The " + destination.address() + " had no room"
                  : "There was no link to the node")
              + " for "
              + sendTimeout
              + " ms (sendTimeout)");
    }
    // A listener may finish its work in a closing session, but not wait long for room.
    if (!client.awaitUninterruptibly(
        ready, Deadline.afterMillis(session.listeners.isInside() ? 2 * SETTLING_MILLIS : 0))) {
      throw new jakarta.jms.IllegalStateException(
          "The producer was closed while it waited for room");
    }
  }

  private void awaitConfirmation(long sequence) throws JMSException {
    BooleanSupplier known = () -> outbox.isDecided(sequence) || engine.failure() != null;
    if (!client.awaitUninterruptibly(known, Deadline.afterMillis(SETTLING_MILLIS))) {
      client.await(() -> known.getAsBoolean() || session.isClosing(), Deadline.NEVER);
      client.awaitBriefly(known);
    }
    if (!outbox.isDecided(sequence)) {
      engine.checkAlive();
      throw new jakarta.jms.IllegalStateException(
          "The session was closed before the node confirmed the message");
    }
    Failure rejection = outbox.takeRejection(sequence);
    if (rejection != null) {
      throw rejection.toException();
    }
  }
}

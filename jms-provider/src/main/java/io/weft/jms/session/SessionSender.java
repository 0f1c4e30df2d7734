package io.weft.jms.session;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.SendFrame;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.LogOnce;
import io.weft.core.wait.Deadline;
import io.weft.jms.client.Client;
import io.weft.jms.destination.WeftDestination;
import io.weft.jms.engine.ConnectionCounters;
import io.weft.jms.engine.Engine;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.ProducerRoute;
import io.weft.jms.engine.SendStream;
import io.weft.jms.message.Messages;
import io.weft.jms.message.WeftMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one session's messages, waiting for producer credit and for the node's confirmation where
 * necessary.
 */
final class SessionSender {
  /** The most bytes that a connection buffers while its link has no credit. */
  private static final int BACKLOG = 256 * 1024;

  /**
   * How long an interrupt is deferred for a send that has been written, so that its outcome is
   * known.
   */
  private static final long SETTLING_MILLIS = 500;

  /** A wait for credit longer than this counts as a stall. */
  private static final long STALL_MILLIS = 10;

  /** A wait longer than this is logged. */
  private static final long LONG_WAIT_MILLIS = 5000;

  private final WeftSession session;
  private final Client client;
  private final Engine engine;
  private final SendStream sendStream;
  private final long sendTimeout;
  private @Nullable WeftDestination lastDestination;
  private @Nullable ProducerRoute lastRoute;

  /** What a producer asks for one message. Times are in milliseconds. */
  record SendOptions(
      boolean persistent, int priority, long timeToLive, long delay, boolean roughTime) {}

  SessionSender(WeftSession session, SendStream sendStream) {
    this.session = session;
    this.sendStream = sendStream;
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
      SendOptions options,
      @Nullable CompletionListener listener)
      throws JMSException {
    WeftMessage message = Messages.adopt(original, session.messageContext());

    client.lock();
    try {
      if (listener != null) {
        session.completions.awaitRoom();
      }
      boolean large = sendStream.isLarge(message.bodySize());
      ProducerRoute route = openRoute(producer, destination, large);
      if (listener != null) {
        session.completions.checkAccepting();
      }
      boolean transacted = session.mode == AckMode.TRANSACTED;
      boolean waits = listener == null && options.persistent() && !transacted;
      int flags =
          (waits || listener != null ? SendFrame.CONFIRMED : 0)
              | (transacted ? SendFrame.TRANSACTED : 0);
      long sequence = stamp(message, original, destination, options);
      int pending = engine.pending();
      if (large) {
        try {
          sendLarge(producer, destination, message, flags, listener != null);
        } finally {
          sendStream.endEncoding();
        }
      } else {
        sendStream.send(route, flags, message);
        if (!waits) {
          sendStream.limitUnconfirmed();
        }
      }
      if (waits) {
        awaitConfirmation(sequence, destination);
      } else {
        if (listener != null) {
          session.completions.add(sequence, original, listener);
        }
        client.sent(pending);
        if (sendStream.isUploading()) {
          awaitUpload();
        }
      }
    } finally {
      client.unlock();
    }
  }

  /** Returns the message's sequence number. */
  private long stamp(
      WeftMessage message, Message original, WeftDestination destination, SendOptions options)
      throws JMSException {
    long sequence = sendStream.nextSequence();
    long now = options.roughTime() ? client.roughMillis() : System.currentTimeMillis();
    message.stamp(
        destination,
        options.persistent(),
        options.priority(),
        now,
        options.timeToLive() > 0 ? later(now, options.timeToLive()) : 0,
        later(now, options.delay()),
        sendStream.name(),
        sequence);
    if (message != original) {
      Messages.copyHeaders(message, original);
    }
    return sequence;
  }

  /** Encodes without the lock, so that the connection's other sessions go on meanwhile. */
  private void sendLarge(
      WeftProducer producer,
      WeftDestination destination,
      WeftMessage message,
      int flags,
      boolean asynchronous)
      throws JMSException {
    long sequence = sendStream.nextSequence();
    long transactions = sendStream.transactions();
    AckMode mode = session.mode;
    long size = message.bodySize();
    if (!sendStream.reserveEncoding(size)) {
      await(() -> sendStream.reserveEncoding(size), producer, destination, sendDeadline());
      engine.checkAlive();
      session.guard.checkNotAborted();
    }
    Encoder head = new Encoder(256);
    client.unlock();
    ByteBuffer body;
    try {
      message.encodeHead(head);
      body = message.frozenBody();
    } finally {
      client.lock();
    }
    ProducerRoute route = openRoute(producer, destination, true);
    if (sendStream.nextSequence() != sequence
        || sendStream.transactions() != transactions
        || session.mode != mode) {
      throw new jakarta.jms.IllegalStateException(
          "Another thread has used the session, or ended its transaction, during this send");
    }
    if (asynchronous) {
      session.completions.checkAccepting();
    }
    sendStream.sendLarge(route, flags, head.toArray(), body);
  }

  /**
   * Waits until the link has taken a large message, so that later calls on the connection see the
   * send. The upload continues even if this wait ends early.
   */
  private void awaitUpload() {
    try {
      client.await(() -> !sendStream.isUploading() || session.isClosing(), sendDeadline());
    } catch (JMSException interrupted) {
      // The thread's interrupt flag stays set.
    }
  }

  private Deadline sendDeadline() {
    return sendTimeout == 0 ? Deadline.NEVER : Deadline.afterMillis(sendTimeout);
  }

  private static long later(long now, long millis) {
    return millis > Long.MAX_VALUE - now ? Long.MAX_VALUE : now + millis;
  }

  private ProducerRoute openRoute(WeftProducer producer, WeftDestination destination, boolean large)
      throws JMSException {
    ProducerRoute route = destination.equals(lastDestination) ? lastRoute : null;
    Deadline deadline = null;
    while (true) {
      if (session.guard.holdsSends()) {
        session.guard.awaitOutcome();
      }
      producer.checkOpen();
      engine.checkAlive();
      session.guard.checkNotAborted();
      if (sendStream.isReady() && (route == null || route.isClosed())) {
        route = engine.routes().to(destination.address());
        lastDestination = destination;
        lastRoute = route;
      }
      if (route != null && hasRoom(route, large)) {
        return route;
      }
      if (deadline == null) {
        deadline = sendDeadline();
      }
      if (route == null || !sendStream.isReady()) {
        await(sendStream::isReady, producer, destination, deadline);
      } else {
        awaitRoom(producer, route, large, destination, deadline);
      }
    }
  }

  private boolean hasRoom(ProducerRoute route, boolean large) {
    return route.isOpen()
        && !(large && route.isUploading())
        && sendStream.isReady()
        && engine.pending() < BACKLOG;
  }

  private void awaitRoom(
      WeftProducer producer,
      ProducerRoute route,
      boolean large,
      WeftDestination destination,
      Deadline deadline)
      throws JMSException {
    route.hold();
    try {
      client.awaitUninterruptibly(route.binding()::isDone, Deadline.afterMillis(SETTLING_MILLIS));
      BooleanSupplier room = () -> route.isClosed() || hasRoom(route, large);
      if (!client.awaitUninterruptibly(
          room, Deadline.afterMillis(Math.min(STALL_MILLIS, deadline.remainingMillis())))) {
        engine.counts().add(ConnectionCounters.Count.CREDIT_STALLS, 1);
        engine.counts().add(ConnectionCounters.Count.STALLED_SENDS, 1);
        try {
          await(room, producer, destination, deadline);
        } finally {
          engine.counts().add(ConnectionCounters.Count.STALLED_SENDS, -1);
        }
      }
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
    BooleanSupplier ready =
        () ->
            condition.getAsBoolean() || engine.failure() != null || session.guard.aborted() != null;
    if (!awaitAndWarn(
        () -> ready.getAsBoolean() || session.isClosing() || producer.isClosed(),
        deadline,
        destination)) {
      throw new ResourceAllocationException(
          "A send to the %s waited for %d ms (sendTimeout), because %s"
              .formatted(destination.address(), sendTimeout, obstacle()));
    }
    // A listener may finish its work in a closing session, but not wait long for room.
    if (!client.awaitUninterruptibly(
        ready, Deadline.afterMillis(session.listeners.isInside() ? 2 * SETTLING_MILLIS : 0))) {
      throw new jakarta.jms.IllegalStateException(
          "The producer was closed while it waited for room");
    }
  }

  /** Like {@link Client#await}, and logs a long wait, once for each destination and cause. */
  private boolean awaitAndWarn(
      BooleanSupplier condition, Deadline deadline, WeftDestination destination)
      throws JMSException {
    while (deadline.remainingMillis() > LONG_WAIT_MILLIS) {
      if (client.await(condition, Deadline.afterMillis(LONG_WAIT_MILLIS))) {
        return true;
      }
      String line =
          "A send to the %s has waited for %d seconds and goes on waiting, because %s"
              .formatted(destination.address(), LONG_WAIT_MILLIS / 1000, obstacle());
      if (LogOnce.isNew(line)) {
        JmsConnection.LOG.log(Level.WARNING, line);
      }
    }
    return client.await(condition, deadline);
  }

  private String obstacle() {
    String ofSession = sendStream.obstacle();
    if (ofSession != null) {
      return ofSession;
    }
    return engine.pending() >= BACKLOG
        ? "the node is not reading from this connection fast enough"
        : "the destination had no room. Consume from it, or raise the node's limit, which its log names once a send has waited 3 s";
  }

  private void awaitConfirmation(long sequence, WeftDestination destination) throws JMSException {
    BooleanSupplier known = () -> sendStream.isDecided(sequence) || engine.failure() != null;
    if (!client.awaitSync(known, Deadline.afterMillis(SETTLING_MILLIS))) {
      awaitAndWarn(() -> known.getAsBoolean() || session.isClosing(), Deadline.NEVER, destination);
      client.awaitBriefly(known);
    }
    if (!sendStream.isDecided(sequence)) {
      engine.checkAlive();
      throw new jakarta.jms.IllegalStateException(
          "The session was closed before the node confirmed the message");
    }
    Failure rejection = sendStream.takeRejection(sequence);
    if (rejection != null) {
      throw rejection.toException();
    }
  }
}

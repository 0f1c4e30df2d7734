package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.ProducerChannel.SendListener;
import io.weft.client.ProducerChannel.SendOptions;
import io.weft.client.engine.DirectSends;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.ProducerRoute;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.PartitionFinder;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.SendFrame;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.DeliverySettings;
import io.weft.core.settings.LogOnce;
import io.weft.core.wait.Deadline;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one session's messages through one partition, waiting for producer credit and for the
 * node's confirmation where necessary. Needs the lock.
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

  private final SessionState session;
  private final EngineDriver driver;
  private final Engine engine;
  private final SendStream sendStream;
  private final CompletionDispatcher completions;
  private final ListenerDispatcher listeners;
  private final long sendTimeout;
  private final boolean confirmsAll;
  private @Nullable Address lastDestination;
  private @Nullable ProducerRoute lastRoute;

  SessionSender(
      SessionState session,
      SendStream sendStream,
      CompletionDispatcher completions,
      ListenerDispatcher listeners) {
    this.completions = completions;
    this.listeners = listeners;
    this.session = session;
    this.sendStream = sendStream;
    driver = session.driver;
    engine = sendStream.engine();
    sendTimeout = driver.settings().get(ClientSettings.SEND_TIMEOUT);
    confirmsAll = driver.settings().get(DeliverySettings.BLOCK_ON_NON_DURABLE_SEND);
  }

  SendStream stream() {
    return sendStream;
  }

  /** Returns what ends a send's wait to learn its partition, or for its first link there. */
  PartitionFinder.Check limitOnLocating(ProducerChannel producer, Address destination) {
    Deadline settling = driver.deadline((listeners.isInside() ? 2 : 1) * SETTLING_MILLIS);
    Deadline deadline = sendDeadline();
    return () -> {
      if (!settling.hasPassed()) {
        return;
      }
      EngineDriver.checkNotInterrupted();
      session.guard.checkNotAborted();
      if (session.isClosing() || producer.isClosed()) {
        throw closedWhileWaiting();
      } else if (deadline.hasPassed()) {
        throw timedOut(
            destination,
            driver.engines().findUp() == null
                ? "there was no link to the node"
                : "a partition that it needs had no leader, or no link");
      }
    };
  }

  /** Waits, within a send's limits, until the stream may send. */
  void awaitReady(ProducerChannel producer, Address destination) throws ClientException {
    if (!sendStream.isReady()) {
      awaitReady(producer, destination, sendDeadline());
    }
  }

  private void awaitReady(ProducerChannel producer, Address destination, Deadline deadline)
      throws ClientException {
    engine.demand();
    await(() -> sendStream.isReady() || engine.isDormant(), producer, destination, deadline);
    engine.checkReachable();
  }

  void send(
      ProducerChannel producer,
      Address destination,
      OutgoingMessage message,
      SendOptions options,
      @Nullable SendListener listener)
      throws ClientException {

    long size = message.bodySize();
    boolean large = sendStream.isLarge(size);
    ProducerRoute route =
        chooseWay(producer, destination, size, options, listener != null || confirmsAll);
    if (listener != null) {
      completions.checkAccepting();
    }
    boolean transacted = session.mode == AckMode.TRANSACTED;
    boolean isDirect = route.isDirect();
    boolean waits =
        listener == null
            && (options.persistent() || confirmsAll || route.needsConfirmation())
            && !transacted;
    int flags =
        (waits || listener != null ? SendFrame.CONFIRMED : 0)
            | (transacted ? SendFrame.TRANSACTED : 0);
    if (options.persistent() && !transacted && route.isUnkept()) {
      flags |= SendFrame.SYNC_OPTIONAL;
    }
    long sequence = stamp(message, options);
    int pending = driver.engines().pending();
    if (isDirect) {
      engine.direct().send(flags, message, large);
    } else if (large) {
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
        completions.add(sendStream, sequence, listener);
        if (isDirect) {
          driver.wakeWaiters();
        }
      }
      driver.sent(pending);
      if (sendStream.isUploading()) {
        awaitUpload();
      }
    }
  }

  /**
   * Returns the route, once the message may be sent. If the route is then direct, one of its paths
   * is ready for the message; otherwise nothing that went direct can be overtaken.
   */
  private ProducerRoute chooseWay(
      ProducerChannel producer,
      Address destination,
      long size,
      SendOptions options,
      boolean isConfirmed)
      throws ClientException {
    DirectSends direct = engine.direct();
    while (true) {
      ProducerRoute route = openRoute(producer, destination, sendStream.isLarge(size));
      if (session.mode == AckMode.TRANSACTED
          || !direct.admits(route, options, size, isConfirmed || route.needsConfirmation())) {
        if (leavePaths(route)) {
          return route;
        }
      } else if (options.persistent() && !renewLease()) {
        awaitPath(
            route,
            () -> engine.lease().holds() || !route.isDirect(),
            "the node was slow to answer");
      } else if (direct.prepare(sendStream, route)) {
        return route;
      } else if (sendStream.isReady()) {
        awaitPath(route, () -> direct.hasRoomOrEnded(route), "its consumers did not keep up");
      }
    }
  }

  /**
   * Returns false if the route must be opened again, since direct sends now go through the node.
   */
  private boolean leavePaths(ProducerRoute route) {
    engine.direct().leaveIfJoined(route, "a producer sent a message that needs the node");
    engine.direct().publish();
    return sendStream.isReady() && route.isOpen();
  }

  private boolean renewLease() {
    boolean holds = engine.lease().holds();
    if (engine.pending() > 0) {
      driver.flush();
    }
    return holds;
  }

  private void awaitPath(ProducerRoute route, BooleanSupplier isReady, String otherwise) {
    DirectSends direct = engine.direct();
    long start = direct.nanos();
    Deadline deadline = driver.deadline(direct.patienceMillis(route));
    if (driver.awaitUninterruptibly(isReady, deadline)) {
      direct.onWaited(route, direct.nanos() - start);
    } else {
      direct.leaveIfJoined(route, otherwise);
    }
  }

  /** Returns the message's sequence number. */
  private long stamp(OutgoingMessage message, SendOptions options) {
    long sequence = sendStream.nextSequence();
    long now = options.roughTime() ? driver.roughMillis() : driver.millis();
    message.stamp(
        options,
        now,
        options.timeToLive() > 0 ? later(now, options.timeToLive()) : 0,
        later(now, options.delay()),
        sendStream.name(),
        sequence);

    return sequence;
  }

  /** Encodes without the lock, so that the connection's other sessions go on meanwhile. */
  private void sendLarge(
      ProducerChannel producer,
      Address destination,
      OutgoingMessage message,
      int flags,
      boolean asynchronous)
      throws ClientException {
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
    driver.unlock();
    ByteBuffer body;
    try {
      message.encodeHead(head);
      body = message.frozenBody();
    } finally {
      driver.lock();
    }
    ProducerRoute route = openRoute(producer, destination, true);
    while (!leavePaths(route)) {
      route = openRoute(producer, destination, true);
    }
    if (sendStream.nextSequence() != sequence
        || sendStream.transactions() != transactions
        || session.mode != mode) {
      throw new ClientException(
          ErrorCode.ILLEGAL_STATE,
          "Another thread has used the session, or ended its transaction, during this send");
    }
    if (asynchronous) {
      completions.checkAccepting();
    }
    sendStream.sendLarge(route, flags, head.toArray(), body);
  }

  /**
   * Waits until the link has taken a large message, so that later calls on the connection see the
   * send. The upload continues even if this wait ends early.
   */
  private void awaitUpload() {
    try {
      driver.await(() -> !sendStream.isUploading() || session.isClosing(), sendDeadline());
    } catch (ClientException interrupted) {
      // The thread's interrupt flag stays set.
    }
  }

  private Deadline sendDeadline() {
    return sendTimeout == 0 ? Deadline.NEVER : driver.deadline(sendTimeout);
  }

  private static long later(long now, long millis) {
    return millis > Long.MAX_VALUE - now ? Long.MAX_VALUE : now + millis;
  }

  private ProducerRoute openRoute(ProducerChannel producer, Address destination, boolean large)
      throws ClientException {
    ProducerRoute route = destination.equals(lastDestination) ? lastRoute : null;
    Deadline deadline = null;
    while (true) {
      if (session.guard.holdsSends()) {
        session.guard.awaitOutcome();
      }
      session.checkOpen();
      if (producer.isClosed()) {
        throw new ClientException(ErrorCode.ILLEGAL_STATE, "The producer is closed");
      }
      engine.checkAlive();
      session.guard.checkNotAborted();
      if (sendStream.isReady() && (route == null || route.isClosed())) {
        route = engine.routes().to(destination);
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
        awaitReady(producer, destination, deadline);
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
      ProducerChannel producer,
      ProducerRoute route,
      boolean large,
      Address destination,
      Deadline deadline)
      throws ClientException {
    route.hold();
    try {
      driver.awaitUninterruptibly(route.binding()::isDone, driver.deadline(SETTLING_MILLIS));
      BooleanSupplier room = () -> route.isClosed() || hasRoom(route, large);
      if (!driver.awaitUninterruptibly(
          room, driver.deadline(Math.min(STALL_MILLIS, deadline.remainingMillis())))) {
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
      BooleanSupplier condition, ProducerChannel producer, Address destination, Deadline deadline)
      throws ClientException {
    BooleanSupplier ready =
        () ->
            condition.getAsBoolean() || engine.failure() != null || session.guard.aborted() != null;
    if (!awaitAndWarn(
        () -> ready.getAsBoolean() || session.isClosing() || producer.isClosed(),
        deadline,
        destination)) {
      throw timedOut(destination, obstacle());
    }
    // A listener may finish its work in a closing session, but not wait long for room.
    if (!driver.awaitUninterruptibly(
        ready, driver.deadline(listeners.isInside() ? 2 * SETTLING_MILLIS : 0))) {
      throw closedWhileWaiting();
    }
  }

  private ClientException timedOut(Address destination, String obstacle) {
    return new ClientException(
        ErrorCode.LIMIT,
        "A send to the %s waited for %d ms (sendTimeout), because %s"
            .formatted(destination, sendTimeout, obstacle));
  }

  private static ClientException closedWhileWaiting() {
    return new ClientException(
        ErrorCode.ILLEGAL_STATE, "The producer was closed while it waited for room");
  }

  /** Like {@link EngineDriver#await}, and logs a long wait, once for each destination and cause. */
  private boolean awaitAndWarn(BooleanSupplier condition, Deadline deadline, Address destination)
      throws ClientException {
    while (deadline.remainingMillis() > LONG_WAIT_MILLIS) {
      if (driver.await(condition, driver.deadline(LONG_WAIT_MILLIS))) {
        return true;
      }
      String line =
          "A send to the %s has waited for %d seconds and goes on waiting, because %s"
              .formatted(destination, LONG_WAIT_MILLIS / 1000, obstacle());
      if (LogOnce.isNew(line)) {
        Engine.LOG.log(Level.WARNING, line);
      }
    }
    return driver.await(condition, deadline);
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

  private void awaitConfirmation(long sequence, Address destination) throws ClientException {
    BooleanSupplier known = () -> sendStream.isDecided(sequence) || engine.failure() != null;
    if (!driver.awaitSync(known, driver.deadline(SETTLING_MILLIS))) {
      awaitAndWarn(() -> known.getAsBoolean() || session.isClosing(), Deadline.NEVER, destination);
      driver.awaitBriefly(known);
    }
    if (!sendStream.isDecided(sequence)) {
      engine.checkAlive();
      throw new ClientException(
          ErrorCode.ILLEGAL_STATE, "The session was closed before the node confirmed the message");
    }
    Failure rejection = sendStream.takeRejection(sequence);
    if (rejection != null) {
      throw rejection.toException();
    }
  }
}

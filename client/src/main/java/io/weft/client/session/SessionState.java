package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.Acknowledger;
import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * What the parts of one session share: its mode, how far it has closed, and its deliveries. Needs
 * the lock, except where it says.
 */
final class SessionState {
  final EngineDriver driver;
  final SessionStreams streams;
  final UnackedDeliveries unacked;
  final AbortGuard guard;

  /** The inboxes of the open consumers. */
  final Set<InboxGroup> inboxes = new LinkedHashSet<>();

  /** It changes as an XA session enters and leaves transactions. Read without the lock too. */
  volatile AckMode mode;

  private final BooleanSupplier isConnectionStarted;
  private volatile boolean closed;

  /** No more messages are delivered, though a running listener can still use the session. */
  private boolean closing;

  private long rangesTaken;

  SessionState(EngineDriver driver, AckMode mode, BooleanSupplier isConnectionStarted)
      throws ClientException {
    this.driver = driver;
    streams = new SessionStreams(driver);
    this.mode = mode;
    this.isConnectionStarted = isConnectionStarted;
    unacked = new UnackedDeliveries(driver, () -> this.mode, this::checkOpen);
    guard = new AbortGuard(driver);
  }

  /** Needs no lock. */
  void checkOpen() throws ClientException {
    if (closed) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "The session is closed");
    }
  }

  /** Needs no lock. */
  boolean isClosed() {
    return closed;
  }

  boolean isClosing() {
    return closing;
  }

  /** Ends waiting receives and sends, and starts no more listeners. */
  void beginClosing() {
    closing = true;
    driver.signal();
  }

  void markClosed() {
    closed = true;
  }

  /** Whether messages may be handed over. */
  boolean isRunning() {
    return isStarted() && guard.allowsWork();
  }

  /** Whether messages may be handed to listeners. */
  boolean mayCallListeners() {
    return isStarted() && guard.allowsListeners();
  }

  private boolean isStarted() {
    return !closing && isConnectionStarted.getAsBoolean() && driver.engine().failure() == null;
  }

  /** Readies a delivery that has left its inbox for the application. */
  Delivery present(Delivery delivery, Acknowledger acknowledger) {
    if (delivery.isAnnounced()) {
      // Send the Seen request first, so that the delivery counts even if the message crashes this
      // process.
      driver.flush();
    }
    delivery.setAcknowledger(acknowledger);
    return delivery;
  }

  /** Removes and returns all unacknowledged deliveries. Later messages start new ranges. */
  List<DeliveryRange> takeRanges() {
    rangesTaken++;
    return unacked.takeAll();
  }

  /** A number that {@link #takeRanges} changes. */
  long rangesTaken() {
    return rangesTaken;
  }

  /** Lets other consumers have what this session has fetched. */
  void returnPrefetched() {
    inboxes.forEach(InboxGroup::returnPrefetched);
  }
}

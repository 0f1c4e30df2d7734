package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.wait.Sleeper;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Replaces an engine's lost link, or gives up and fails the engine. The I/O thread calls it, with
 * the lock.
 */
final class Reconnector {
  private static final Logger LOG = System.getLogger("io.weft.jms");

  private final Engine engine;
  private final EngineLock lock;
  private final NodeDialer nodes;
  private final Sleeper sleeper;
  private final Settings settings;
  private final LinkMover mover;
  private @Nullable RetryBackoff outage;
  private String loss = "";
  private @Nullable Throwable lastTrouble;
  private long restorations;
  private boolean established;
  private boolean connected;
  private @Nullable Thread dialing;

  Reconnector(
      Engine engine,
      EngineLock lock,
      NodeDialer nodes,
      Sleeper sleeper,
      Settings settings,
      LinkMover mover) {
    this.engine = engine;
    this.lock = lock;
    this.nodes = nodes;
    this.sleeper = sleeper;
    this.settings = settings;
    this.mover = mover;
  }

  /**
   * Sets whether a lost link is replaced. While this is false, a lost link fails the connection.
   */
  void setEstablished(boolean value) {
    established = value;
  }

  /** Makes one round of connection attempts if there is no link, releasing the lock meanwhile. */
  void maintain() {
    if (outage != null && engine.restorations() != restorations) {
      outage = null;
      LOG.log(Level.INFO, "Connected again, to " + nodes.current());
    }
    if (outage != null && outage.isOutOfTime()) {
      giveUp(outage);
    } else if (engine.link() == null && engine.failure() == null) {
      RetryBackoff retries = outage == null ? beginOutage() : outage;
      if (established && retries.hasNext() && !NodeDialer.isDenial(lastTrouble)) {
        redial(retries);
      } else {
        giveUp(retries);
      }
    }
  }

  private RetryBackoff beginOutage() {
    lastTrouble = Objects.requireNonNull(engine.lastLoss());
    loss = "The connection to " + nodes.current() + " is lost: " + Printable.reason(lastTrouble);
    restorations = engine.restorations();
    connected = false;
    nodes.onLinkLost();
    outage = RetryBackoff.forLostLink(settings, nodes.canMove());
    if (established && outage.hasNext()) {
      LOG.log(Level.WARNING, loss + ". Reconnecting");
    }
    return outage;
  }

  private void redial(RetryBackoff retries) {
    if (connected) {
      // The last node accepted the link and then failed, so try another first.
      nodes.rotate();
      lastTrouble = engine.lastLoss();
    }
    mover.stop();
    ClientLink link = null;
    dialing = Thread.currentThread();
    lock.unlock();
    try {
      link = nodes.dialRound(retries, sleeper);
    } catch (ClientException e) {
      lastTrouble = e;
    } finally {
      relock();
    }
    connected = link != null;
    if (link != null) {
      engine.connect(link, nodes.areReplicas(), nodes.capabilities());
      mover.onLink();
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // It restores the caller's hold.
  private void relock() {
    lock.lock();
    dialing = null;
    Thread.interrupted();
  }

  private void giveUp(RetryBackoff retries) {
    if (lastTrouble != null && NodeDialer.isDenial(lastTrouble)) {
      String reason = loss + ". " + Printable.reason(lastTrouble);
      engine.fail(new Failure(ErrorCode.FORBIDDEN, reason, lastTrouble));
      return;
    }
    String tried =
        retries.made() == 0 || lastTrouble == null
            ? ""
            : ". Gave up after " + retries.made() + " attempts: " + Printable.reason(lastTrouble);
    engine.fail(new Failure(null, loss + tried, lastTrouble));
  }

  /** Ends a round that is under way. Any thread may call, with the lock. */
  void abort() {
    if (dialing != null) {
      dialing.interrupt();
    }
  }
}

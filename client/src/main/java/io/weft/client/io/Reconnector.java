package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.client.Provider;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.wait.Quietly;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gets an engine a link whenever it needs one, or gives up. With one partition the I/O thread
 * dials; with several, each round has a thread of its own, so that the other links are served
 * meanwhile. Callers hold the lock.
 */
final class Reconnector {
  private static final Logger LOG = System.getLogger("io.weft.jms");

  private final Engine engine;
  private final EngineLock lock;
  private final NodeDialer nodes;
  private final ConnectionLinks links;
  private final Settings settings;
  private final Runnable onDialed;
  private @Nullable RetryBackoff outage;
  private String loss = "";
  private @Nullable Throwable lastTrouble;
  private long restorations;
  private boolean established;
  private boolean connected;
  private volatile @Nullable Thread dialing;

  /** Whether the engine's next link replaces a lost one, and is not just newly needed. */
  private boolean replaces;

  /** {@code onDialed} has the I/O loop take a turn, after a round in the background. */
  Reconnector(
      Engine engine,
      EngineLock lock,
      NodeDialer nodes,
      ConnectionLinks links,
      Settings settings,
      Runnable onDialed) {
    this.engine = engine;
    this.lock = lock;
    this.nodes = nodes;
    this.links = links;
    this.settings = settings;
    this.onDialed = onDialed;
    replaces = engine.engines().first() == engine;
  }

  Engine engine() {
    return engine;
  }

  /** Gives the engine the link that was dialled last. */
  void use(ClientLink link) {
    engine.connect(link, nodes.areReplicas(), nodes.reached().capabilities());
  }

  /** Sets whether a lost link is replaced. While this is false, a lost link is given up at once. */
  void setEstablished(boolean value) {
    established = value;
  }

  /**
   * Makes one round of connection attempts if there is no link. With one partition it releases the
   * lock meanwhile.
   */
  void maintain() {
    if (dialing != null) {
      return;
    }
    if (outage != null && engine.restorations() != restorations) {
      outage = null;
      LOG.log(replaces ? Level.INFO : Level.DEBUG, "Connected again, to " + target());
      replaces = true;
    }
    if (outage != null && outage.isOutOfTime()) {
      giveUp(outage);
    } else if (engine.needsDial() && engine.failure() == null) {
      RetryBackoff retries = outage == null ? beginOutage() : outage;
      if (established && retries.hasNext() && !NodeDialer.isDenial(lastTrouble)) {
        redial(retries);
      } else {
        giveUp(retries);
      }
    }
  }

  private String target() {
    return engine.engines().hasSeveralPartitions()
        ? nodes.current() + " (partition " + engine.partition() + ")"
        : nodes.current().toString();
  }

  private RetryBackoff beginOutage() {
    restorations = engine.restorations();
    connected = false;
    if (!replaces) {
      lastTrouble = null;
      loss = "Cannot reach the partition " + engine.partition();
      outage = RetryBackoff.forFurtherLink(settings);
      return outage;
    }
    lastTrouble = Objects.requireNonNull(engine.lastLoss());
    loss = "The connection to " + target() + " is lost: " + Printable.reason(lastTrouble);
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
    if (engine.engines().hasSeveralPartitions() || engine.engines().first() != engine) {
      dialInBackground(retries);
    } else {
      dialing = Thread.currentThread();
      lock.unlock();
      dial(retries);
    }
  }

  private void dialInBackground(RetryBackoff retries) {
    Thread thread = new Thread(() -> runRound(retries), "weft-dial");
    thread.setDaemon(true);
    thread.start();
    dialing = thread;
    engine.setDialing(true);
  }

  private void runRound(RetryBackoff retries) {
    try {
      dial(retries);
    } catch (RuntimeException | Error e) {
      engine.fail(new Failure(null, "The connection has failed: " + Printable.reason(e), e));
    } finally {
      engine.setDialing(false);
      lock.unlock();
      onDialed.run();
    }
  }

  /** Is called without the lock, and has it when it returns or throws. */
  private void dial(RetryBackoff retries) {
    // Do not ask the last process for a sublink first: it would accept, even if it has just failed
    // this engine or has been deposed.
    long suspect = connected || nodes.areReplicas() ? nodes.reached().process() : 0;
    ClientException trouble = null;
    try {
      links.reach(engine.partition(), nodes, retries, suspect, this::use);
    } catch (ClientException e) {
      trouble = e;
    } finally {
      relock();
    }
    connected = trouble == null;
    if (trouble != null) {
      lastTrouble = trouble;
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // The caller releases it.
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
    Failure why = new Failure(null, loss + tried, lastTrouble);
    if (!established && engine.engines().isAnyOtherUp(engine)) {
      // The connection is closing, and the other partitions have yet to answer its last call.
      engine.makeDormant(why);
    } else {
      engine.engines().giveUp(engine, why);
    }
    outage = null;
    replaces = false;
  }

  /** Ends what is under way in other threads. */
  void abort() {
    Thread thread = dialing;
    if (thread != null) {
      thread.interrupt();
    }
  }

  /** Call it after {@link #abort}, without the lock. */
  void close() {
    Thread thread = dialing;
    if (thread != null && engine.engines().hasSeveralPartitions()) {
      Quietly.join(thread, Provider.PATIENCE_MILLIS);
    }
    nodes.close();
  }
}

package io.weft.client.io;

import io.weft.client.engine.Engine;
import io.weft.core.hello.MoveTicket;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Tries from time to time to move a link that fell back to TCP onto RDMA. Each attempt has a thread
 * of its own, which takes no lock. Callers hold the lock.
 */
final class LinkMover {
  private static final Logger LOG = System.getLogger("io.weft.jms");
  private static final long FIRST_PAUSE_MILLIS = 2000;
  private static final long LONGEST_PAUSE_MILLIS = 64_000;

  private final Engine engine;
  private final NodeDialer nodes;

  /** Null unless the engine's link can still move. */
  private @Nullable MoveTicket ticket;

  private @Nullable Thread attempt;
  private Deadline nextAttempt = Deadline.NEVER;
  private int attempts;

  LinkMover(Engine engine, NodeDialer nodes) {
    this.engine = engine;
    this.nodes = nodes;
  }

  /** Starts afresh, for the link that was dialled last. */
  void onLink() {
    stop();
    MoveTicket given = nodes.moveTicket();
    if (given != null) {
      ticket = given;
      attempts = 0;
      pause();
      given.link().onMoved(() -> onMoved(given.link().scheme()));
    }
  }

  private void onMoved(String scheme) {
    engine.counts().setTransport(scheme);
    LOG.log(
        Level.INFO, "The connection to " + nodes.current() + " has moved from tcp to " + scheme);
  }

  /** Starts an attempt if one is due. The I/O thread calls it at each turn. */
  void maintain() {
    MoveTicket held = ticket;
    if (held == null || (attempt != null && attempt.isAlive())) {
      return;
    }
    if (!held.link().canMove()) {
      stop();
    } else if (attempt != null) {
      attempt = null;
      pause();
    } else if (nextAttempt.hasPassed()) {
      start(held);
    }
  }

  private void pause() {
    nextAttempt = Deadline.afterMillis(pauseMillis(attempts++, ThreadLocalRandom.current()));
  }

  /** The pause after so many attempts, less up to half, so that clients do not all come at once. */
  static long pauseMillis(int attempts, RandomGenerator jitter) {
    double full = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS * Math.pow(2, attempts));
    return (long) (full * jitter.nextDouble(0.5, 1));
  }

  private void start(MoveTicket held) {
    Thread thread = new Thread(() -> redeem(held), "weft-move");
    thread.setDaemon(true);
    attempt = thread;
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      // The connection works as it is, so this is only a failed attempt.
      LOG.log(Level.DEBUG, "Cannot start a thread to move a connection", noThread);
    }
  }

  private void redeem(MoveTicket held) {
    try {
      held.redeem(engine.settings());
    } catch (IOException e) {
      LOG.log(Level.DEBUG, () -> "A connection stays on TCP for now: " + Printable.reason(e));
    }
  }

  /** Ends an attempt that is under way, and makes no more for this link. */
  void stop() {
    if (attempt != null) {
      attempt.interrupt();
    }
    attempt = null;
    ticket = null;
  }
}

package io.weft.client.io;

import io.weft.client.ConnectionCounters;
import io.weft.client.engine.Engine;
import io.weft.core.hello.MoveTicket;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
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

  private final MoveTicket ticket;
  private final Settings settings;
  private @Nullable Thread attempt;
  private Deadline nextAttempt = Deadline.NEVER;
  private int attempts;

  LinkMover(MoveTicket ticket, Endpoint node, Engine engine) {
    this.ticket = ticket;
    settings = engine.settings();
    pause();
    ticket.link().onMoved(() -> onMoved(ticket.link().scheme(), node, engine.counts()));
  }

  private static void onMoved(String scheme, Endpoint node, ConnectionCounters counts) {
    counts.setTransport(scheme);
    LOG.log(Level.INFO, "The connection to " + node + " has moved from tcp to " + scheme);
  }

  /**
   * Starts an attempt if one is due. The I/O thread calls it at each turn.
   *
   * @return false once the link has moved or is closed
   */
  boolean maintain() {
    if (!ticket.link().canMove()) {
      stop();
      return false;
    } else if (attempt == null && nextAttempt.hasPassed()) {
      start();
    } else if (attempt != null && !attempt.isAlive()) {
      attempt = null;
      pause();
    }
    return true;
  }

  private void pause() {
    nextAttempt = Deadline.afterMillis(pauseMillis(attempts++, ThreadLocalRandom.current()));
  }

  /** The pause after so many attempts, less up to half, so that clients do not all come at once. */
  static long pauseMillis(int attempts, RandomGenerator jitter) {
    double full = Math.min(LONGEST_PAUSE_MILLIS, FIRST_PAUSE_MILLIS * Math.pow(2, attempts));
    return (long) (full * jitter.nextDouble(0.5, 1));
  }

  private void start() {
    Thread thread = new Thread(this::redeem, "weft-move");
    thread.setDaemon(true);
    attempt = thread;
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      // The connection works as it is, so this is only a failed attempt.
      LOG.log(Level.DEBUG, "Cannot start a thread to move a connection", noThread);
    }
  }

  private void redeem() {
    try {
      ticket.redeem(settings);
    } catch (IOException e) {
      LOG.log(Level.DEBUG, () -> "A connection stays on TCP for now: " + Printable.reason(e));
    }
  }

  /** Ends an attempt that is under way. */
  void stop() {
    if (attempt != null) {
      attempt.interrupt();
    }
  }
}

package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.ProducerChannel;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Failure;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.wait.Deadline;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls the completion listeners of one session's asynchronous sends, in order, on a thread of its
 * own. Needs the lock, except where it says.
 */
final class CompletionDispatcher {
  /** Sends wait while so many are unreported. */
  private static final int LIMIT = 65_536;

  private final ArrayDeque<Pending> pending = new ArrayDeque<>();
  private final EngineDriver driver;
  private volatile @Nullable Thread thread;
  private boolean abandoned;
  private boolean finished;

  private record Pending(SendStream stream, long sequence, ProducerChannel.SendListener listener) {}

  CompletionDispatcher(EngineDriver driver) {
    this.driver = driver;
  }

  private boolean isInside() {
    return Thread.currentThread().equals(thread);
  }

  /** Needs no lock. */
  void checkNotInside(String action) throws ClientException {
    if (isInside()) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "A completion listener cannot " + action);
    }
  }

  void awaitRoom() throws ClientException {
    if (pending.size() >= LIMIT && !isInside()) {
      driver.await(() -> pending.size() < LIMIT, Deadline.NEVER);
    }
  }

  /** Throws once the session is closing, since no thread may be left to report a send. */
  void checkAccepting() throws ClientException {
    if (finished) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "The session is closing");
    }
  }

  void add(SendStream stream, long sequence, ProducerChannel.SendListener listener) {
    pending.add(new Pending(stream, sequence, listener));
    if (thread == null) {
      thread = driver.spawn("weft-completions", true, this::run);
    }
  }

  /** Waits until every listener has been called and has returned. */
  void awaitAll() {
    driver.awaitUninterruptibly(pending::isEmpty, Deadline.NEVER);
  }

  /** Like {@link #awaitAll}, but reports as failed what a silent node has not confirmed. */
  void finish() {
    if (!driver.awaitBriefly(this::areAllDecided)) {
      abandoned = true;
      driver.signal();
    }
    awaitAll();
    finished = true;
    driver.wakeWaiters();
  }

  /** A stream confirms its sends in order, so only the last of each is tested. */
  private boolean areAllDecided() {
    Set<SendStream> tested = new LinkedHashSet<>();
    int streams = driver.engines().all().size();
    for (Iterator<Pending> sends = pending.descendingIterator();
        sends.hasNext() && tested.size() < streams; ) {
      Pending send = sends.next();
      if (tested.add(send.stream()) && !isDecided(send)) {
        return false;
      }
    }
    return true;
  }

  private boolean isDecided(@Nullable Pending send) {
    return send != null
        && (send.stream().isDecided(send.sequence())
            || abandoned
            || driver.engine().failure() != null);
  }

  private void run() {
    BooleanSupplier due = () -> isDecided(pending.peek()) || (finished && pending.isEmpty());
    driver.lock();
    try {
      while (driver.awaitUninterruptibly(due, Deadline.NEVER) && !pending.isEmpty()) {
        Pending send = pending.element();
        Failure failure = outcome(send);
        driver.unlock();
        try {
          report(send, failure);
        } finally {
          driver.lock();
        }
        pending.remove();
        driver.wakeWaiters();
      }
    } finally {
      driver.unlock();
    }
  }

  private @Nullable Failure outcome(Pending send) {
    if (send.stream().isDecided(send.sequence())) {
      return send.stream().takeRejection(send.sequence());
    }
    return Objects.requireNonNullElse(
        driver.engine().failure(),
        new Failure(null, "The session was closed before the node confirmed the message", null));
  }

  private static void report(Pending send, @Nullable Failure failure) {
    try {
      send.listener().onOutcome(failure == null ? null : failure.toException());
    } catch (Throwable e) {
      Engine.LOG.log(Level.WARNING, "A completion listener threw", e);
    }
  }

  /** The caller does not hold the lock. */
  void join() {
    Thread started = thread;
    if (started != null) {
      driver.join(started);
    }
  }
}

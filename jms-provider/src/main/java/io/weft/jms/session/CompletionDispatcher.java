package io.weft.jms.session;

import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.jms.client.Client;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.SendStream;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.StreamMessage;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Objects;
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
  private final Client client;
  private final SendStream sendStream;
  private volatile @Nullable Thread thread;
  private boolean abandoned;
  private boolean finished;

  private record Pending(long sequence, Message message, CompletionListener listener) {}

  CompletionDispatcher(Client client, SendStream sendStream) {
    this.client = client;
    this.sendStream = sendStream;
  }

  private boolean isInside() {
    return Thread.currentThread().equals(thread);
  }

  /** Needs no lock. */
  void checkNotInside(String action) throws JMSException {
    if (isInside()) {
      throw new jakarta.jms.IllegalStateException("A completion listener cannot " + action);
    }
  }

  void awaitRoom() throws JMSException {
    if (pending.size() >= LIMIT && !isInside()) {
      client.await(() -> pending.size() < LIMIT, Deadline.NEVER);
    }
  }

  /** Throws once the session is closing, since no thread may be left to report a send. */
  void checkAccepting() throws JMSException {
    if (finished) {
      throw new jakarta.jms.IllegalStateException("The session is closing");
    }
  }

  void add(long sequence, Message message, CompletionListener listener) {
    pending.add(new Pending(sequence, message, listener));
    if (thread == null) {
      Thread started = new Thread(this::run, "weft-completions");
      started.setDaemon(true);
      thread = started;
      started.start();
    }
  }

  /** Waits until every listener has been called and has returned. */
  void awaitAll() {
    client.awaitUninterruptibly(pending::isEmpty, Deadline.NEVER);
  }

  /** Like {@link #awaitAll}, but reports as failed what a silent node has not confirmed. */
  void finish() {
    if (!client.awaitBriefly(() -> pending.isEmpty() || isDecided(pending.getLast()))) {
      abandoned = true;
      client.signal();
    }
    awaitAll();
    finished = true;
    client.wakeWaiters();
  }

  private boolean isDecided(@Nullable Pending send) {
    return send != null
        && (sendStream.isDecided(send.sequence())
            || abandoned
            || client.engine().failure() != null);
  }

  private void run() {
    BooleanSupplier due = () -> isDecided(pending.peek()) || (finished && pending.isEmpty());
    client.lock();
    try {
      while (client.awaitUninterruptibly(due, Deadline.NEVER) && !pending.isEmpty()) {
        Pending send = pending.element();
        Failure failure = outcome(send);
        client.unlock();
        try {
          report(send, failure);
        } finally {
          client.lock();
        }
        pending.remove();
        client.wakeWaiters();
      }
    } finally {
      client.unlock();
    }
  }

  private @Nullable Failure outcome(Pending send) {
    if (sendStream.isDecided(send.sequence())) {
      return sendStream.takeRejection(send.sequence());
    }
    return Objects.requireNonNullElse(
        client.engine().failure(),
        new Failure(null, "The session was closed before the node confirmed the message", null));
  }

  private static void report(Pending send, @Nullable Failure failure) {
    try {
      if (send.message() instanceof BytesMessage bytes) {
        bytes.reset();
      } else if (send.message() instanceof StreamMessage stream) {
        stream.reset();
      }
      if (failure == null) {
        send.listener().onCompletion(send.message());
      } else {
        send.listener().onException(send.message(), failure.toException());
      }
    } catch (Throwable e) {
      JmsConnection.LOG.log(Level.WARNING, "A completion listener threw", e);
    }
  }

  /** The caller does not hold the lock. */
  void join() {
    Thread started = thread;
    if (started != null) {
      Quietly.join(started, Client.PATIENCE_MILLIS);
    }
  }
}

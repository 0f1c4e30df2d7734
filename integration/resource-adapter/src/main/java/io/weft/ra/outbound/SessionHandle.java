package io.weft.ra.outbound;

import io.weft.core.wait.Quietly;
import io.weft.jms.context.BodyReceiver;
import io.weft.jms.context.ContextSession;
import io.weft.jms.error.Errors;
import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import jakarta.jms.TransactionInProgressException;
import jakarta.resource.ResourceException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One application's use of a pooled session. Everything created through the handle is closed with
 * it. One thread uses it, and any may close or revoke it.
 */
public final class SessionHandle implements AutoCloseable {
  private final Set<AutoCloseable> opened = ConcurrentHashMap.newKeySet();
  private final Set<AutoCloseable> deletions = ConcurrentHashMap.newKeySet();
  private volatile PooledSession owner;
  private volatile @Nullable String endedBecause;
  private volatile boolean started;

  SessionHandle(PooledSession owner) {
    this.owner = owner;
  }

  /** The session that the application sees. */
  Session newSession(int mode) {
    return (Session)
        RestrictedProxy.proxy(
            "Weft session",
            (method, arguments) -> answer(mode, method, arguments),
            ContextSession.class,
            QueueSession.class,
            TopicSession.class);
  }

  boolean isOpen() {
    return endedBecause == null;
  }

  Connection connection() throws JMSException {
    return owner().connection();
  }

  void start() throws JMSException {
    connection().start();
    started = true;
  }

  private PooledSession owner() throws JMSException {
    String reason = endedBecause;
    if (reason != null) {
      throw new IllegalStateException(reason);
    }
    return owner;
  }

  private @Nullable Object answer(int mode, Method method, Object @Nullable [] arguments)
      throws Throwable {
    switch (method.getName()) {
      case "close" -> close();
      case "checkMayClose" -> {}
      case "commit", "rollback" -> throw notTheApplications(method.getName());
      case "recover" -> {
        if (owner().isInTransaction()) {
          throw new IllegalStateException("Cannot recover a session that is in a transaction");
        }
      }
      case "getTransacted" -> {
        return owner().isInTransaction();
      }
      case "getAcknowledgeMode" -> {
        return owner().isInTransaction() ? Session.SESSION_TRANSACTED : mode;
      }
      case "messageContext" -> {
        return RestrictedProxy.forward(ownerUnchecked().session(), method, arguments);
      }
      default -> {
        return adopt(RestrictedProxy.forward(owner().session(), method, arguments));
      }
    }
    return null;
  }

  private PooledSession ownerUnchecked() {
    try {
      return owner();
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  private JMSException notTheApplications(String verb) throws JMSException {
    return owner().isInTransaction()
        ? new TransactionInProgressException("Only the server may " + verb + " its transaction")
        : new IllegalStateException(
            "There is nothing to "
                + verb
                + ": in a web or EJB container, a session is transacted only in a JTA transaction");
  }

  private @Nullable Object adopt(@Nullable Object made) {
    Object result = made;
    if (made instanceof MessageProducer producer) {
      result = child(producer, "Weft producer", QueueSender.class, TopicPublisher.class);
    } else if (made instanceof MessageConsumer consumer) {
      result =
          child(
              consumer,
              "Weft consumer",
              QueueReceiver.class,
              TopicSubscriber.class,
              BodyReceiver.class);
    } else if (made instanceof QueueBrowser browser) {
      result = child(browser, "Weft browser", QueueBrowser.class);
    } else if (made instanceof TemporaryQueue queue) {
      deletions.add(queue::delete);
    } else if (made instanceof TemporaryTopic topic) {
      deletions.add(topic::delete);
    }
    if (!isOpen()) {
      // Another thread has ended the handle meanwhile.
      release();
    }
    return result;
  }

  private Object child(AutoCloseable child, String description, Class<?>... interfaces) {
    opened.add(child);
    return RestrictedProxy.proxy(
        description,
        (method, arguments) -> {
          if (method.getName().equals("close")) {
            opened.remove(child);
          } else {
            owner();
          }
          return RestrictedProxy.forward(child, method, arguments);
        },
        interfaces);
  }

  /**
   * Closes what the handle has opened, then deletes its temporary destinations. Consumers go first,
   * since a destination that has one cannot be deleted.
   */
  private void release() {
    for (Set<AutoCloseable> steps : List.of(opened, deletions)) {
      for (AutoCloseable step : List.copyOf(steps)) {
        Quietly.close(step);
        steps.remove(step);
      }
    }
  }

  /**
   * Moves this handle to another pooled session, and returns the previous one. Whatever was opened
   * in the previous session is closed.
   */
  PooledSession moveTo(PooledSession next) throws ResourceException {
    PooledSession previous = owner;
    if (!previous.equals(next)) {
      release();
      owner = next;
      try {
        if (started) {
          start();
        }
      } catch (JMSException e) {
        throw new ResourceException(e.getMessage(), e);
      }
    }
    return previous;
  }

  /** Has every further call fail for this reason. */
  void revoke(String reason) {
    endedBecause = reason;
    release();
  }

  @Override
  public void close() {
    revoke("The session is closed");
    owner.reportClosed(this);
  }
}

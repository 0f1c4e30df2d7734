package io.weft.jms.context;

import io.weft.jms.error.Errors;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A JMSContext: one session, and a share of its connection. One thread uses it at a time, except
 * that any may start, stop or close it.
 */
public class WeftContext implements JMSContext {
  private static final int PRE_ACKNOWLEDGE = 100;
  private static final int INDIVIDUAL_ACKNOWLEDGE = 101;

  private final SharedConnection shared;
  private final int sessionMode;

  /** Held to make the session and to mark the context closed, so that no session outlives it. */
  private final ReentrantLock lock = new ReentrantLock();

  private volatile @Nullable ContextSession session;
  private volatile boolean closed;
  private volatile boolean autoStart = true;
  private @Nullable MessageProducer sender;

  /** Takes over a connection, whose sessions and consumers have this package's interfaces. */
  public WeftContext(Connection connection, int sessionMode) {
    this(new SharedConnection(connection), sessionMode);
    checkMode(sessionMode);
  }

  private WeftContext(SharedConnection shared, int sessionMode) {
    this.shared = shared;
    this.sessionMode = sessionMode;
  }

  /** Makes a connection. */
  public interface Opener {
    Connection open() throws JMSException;
  }

  /** A context on a new connection, which is not made if the mode is wrong. */
  public static JMSContext open(Opener connection, int sessionMode) {
    checkMode(sessionMode);
    try {
      return new WeftContext(connection.open(), sessionMode);
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  /** Throws a {@link JMSRuntimeException} unless this is a session mode. */
  private static void checkMode(int mode) {
    boolean standard = mode >= SESSION_TRANSACTED && mode <= DUPS_OK_ACKNOWLEDGE;
    if (!standard && mode != PRE_ACKNOWLEDGE && mode != INDIVIDUAL_ACKNOWLEDGE) {
      throw new JMSRuntimeException("A session mode must be 0 to 3, 100 or 101, not " + mode);
    }
  }

  /** Makes the session. That is put off until it is needed, so that a client id can be set. */
  protected ContextSession openSession(Connection connection) throws JMSException {
    return (ContextSession) connection.createSession(sessionMode);
  }

  protected final ContextSession session() {
    checkOpen();
    ContextSession existing = session;
    if (existing != null) {
      return existing;
    }
    lock.lock();
    try {
      if (session == null) {
        session = openSession(connection());
      }
      return session;
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    } finally {
      lock.unlock();
    }
  }

  /** The one anonymous producer that all of this context's JMSProducers send through. */
  final MessageProducer sender() throws JMSException {
    ContextSession open = session();
    if (sender == null) {
      sender = open.createProducer(null);
    }
    return sender;
  }

  private Connection connection() {
    checkOpen();
    return shared.get();
  }

  private void checkOpen() {
    if (closed) {
      throw closedContext();
    }
  }

  private static IllegalStateRuntimeException closedContext() {
    return new IllegalStateRuntimeException("The JMSContext is closed");
  }

  @Override
  public JMSContext createContext(int mode) {
    checkMode(mode);
    if (closed || !shared.tryRetain()) {
      throw closedContext();
    }
    return new WeftContext(shared, mode);
  }

  /** Closes the context. A running listener can still use it until the session has closed. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    try {
      ContextSession open = session;
      if (open != null) {
        open.checkMayClose();
      }
      try {
        if (open != null) {
          open.close();
        }
      } finally {
        leave();
      }
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  private void leave() throws JMSException {
    lock.lock();
    try {
      if (closed) {
        return;
      }
      closed = true;
    } finally {
      lock.unlock();
    }
    try {
      // Another thread may have made the session since close() checked.
      ContextSession late = session;
      if (late != null) {
        late.close();
      }
    } finally {
      shared.release();
    }
  }

  @Override
  public JMSProducer createProducer() {
    return new ContextProducer(this, session().messageContext());
  }

  private JMSConsumer consumer(Unchecked.Call<MessageConsumer> creation) {
    JMSConsumer consumer = new ContextConsumer((BodyReceiver) Unchecked.get(creation));
    if (autoStart) {
      start();
    }
    return consumer;
  }

  @Override
  public void setAutoStart(boolean autoStart) {
    checkOpen();
    this.autoStart = autoStart;
  }

  @Override
  public boolean getAutoStart() {
    checkOpen();
    return autoStart;
  }

  @Override
  public boolean getTransacted() {
    return getSessionMode() == SESSION_TRANSACTED;
  }

  @Override
  public int getSessionMode() {
    checkOpen();
    return sessionMode;
  }

  @Override
  public @Nullable String getClientID() {
    return Unchecked.get(() -> connection().getClientID());
  }

  @Override
  public void setClientID(String clientId) {
    Unchecked.run(() -> connection().setClientID(clientId));
  }

  @Override
  public ConnectionMetaData getMetaData() {
    return Unchecked.get(() -> connection().getMetaData());
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() {
    return Unchecked.get(() -> connection().getExceptionListener());
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) {
    Unchecked.run(() -> connection().setExceptionListener(listener));
  }

  @Override
  public void start() {
    Unchecked.run(() -> connection().start());
  }

  @Override
  public void stop() {
    Unchecked.run(() -> connection().stop());
  }

  @Override
  public void commit() {
    Unchecked.run(() -> session().commit());
  }

  @Override
  public void rollback() {
    Unchecked.run(() -> session().rollback());
  }

  @Override
  public void recover() {
    Unchecked.run(() -> session().recover());
  }

  @Override
  public void acknowledge() {
    Unchecked.run(() -> session().acknowledge());
  }

  @Override
  public void unsubscribe(String name) {
    Unchecked.run(() -> session().unsubscribe(name));
  }

  @Override
  public Message createMessage() {
    return Unchecked.get(() -> session().createMessage());
  }

  @Override
  public BytesMessage createBytesMessage() {
    return Unchecked.get(() -> session().createBytesMessage());
  }

  @Override
  public MapMessage createMapMessage() {
    return Unchecked.get(() -> session().createMapMessage());
  }

  @Override
  public StreamMessage createStreamMessage() {
    return Unchecked.get(() -> session().createStreamMessage());
  }

  @Override
  public ObjectMessage createObjectMessage() {
    return Unchecked.get(() -> session().createObjectMessage());
  }

  @Override
  public TextMessage createTextMessage() {
    return Unchecked.get(() -> session().createTextMessage());
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) {
    return Unchecked.get(() -> session().createObjectMessage(object));
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) {
    return Unchecked.get(() -> session().createTextMessage(text));
  }

  @Override
  public Queue createQueue(String name) {
    return Unchecked.get(() -> session().createQueue(name));
  }

  @Override
  public Topic createTopic(String name) {
    return Unchecked.get(() -> session().createTopic(name));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() {
    return Unchecked.get(() -> session().createTemporaryQueue());
  }

  @Override
  public TemporaryTopic createTemporaryTopic() {
    return Unchecked.get(() -> session().createTemporaryTopic());
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) {
    return Unchecked.get(() -> session().createBrowser(queue));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) {
    return Unchecked.get(() -> session().createBrowser(queue, selector));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination) {
    return consumer(() -> session().createConsumer(destination));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination, @Nullable String selector) {
    return consumer(() -> session().createConsumer(destination, selector));
  }

  @Override
  public JMSConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) {
    return consumer(() -> session().createConsumer(destination, selector, noLocal));
  }

  @Override
  public JMSConsumer createDurableConsumer(Topic topic, String name) {
    return consumer(() -> session().createDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) {
    return consumer(() -> session().createDurableConsumer(topic, name, selector, noLocal));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(Topic topic, String name) {
    return consumer(() -> session().createSharedDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) {
    return consumer(() -> session().createSharedDurableConsumer(topic, name, selector));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name) {
    return consumer(() -> session().createSharedConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector) {
    return consumer(() -> session().createSharedConsumer(topic, name, selector));
  }
}

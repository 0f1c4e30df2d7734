package io.weft.jms.session;

import io.weft.core.message.Address;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.wait.Deadline;
import io.weft.jms.client.Client;
import io.weft.jms.congestion.CongestionListener;
import io.weft.jms.engine.Failure;
import io.weft.jms.message.ClassFilter;
import io.weft.jms.message.MessageContext;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XASession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A connection. Any thread may call. */
public class JmsConnection implements XAQueueConnection, XATopicConnection {
  static final Logger LOG = System.getLogger("io.weft.jms");

  final Client client;
  final MessageContext messageContext;
  final Set<WeftSession> sessions = new LinkedHashSet<>();
  final LocalBranches branches = new LocalBranches();
  private final MessagingDomain domain;
  private volatile @Nullable ExceptionListener exceptionListener;
  private final AtomicReference<@Nullable CongestionWatch> congestionWatch =
      new AtomicReference<>();
  private volatile @Nullable String clientId;
  private volatile boolean closed;

  /** The connection has been used, so it is too late to set a client id. */
  private volatile boolean used;

  private boolean closing;
  private boolean started;

  /** Takes over a client, and closes it if its URL's client id is refused. */
  public JmsConnection(Client client, MessagingDomain domain) throws JMSException {
    this.domain = domain;
    this.client = client;
    client.lock();
    try {
      client.engine().onBranchEnded(ended -> branches.finish(ended.xid(), ended.committed()));
      client.engine().inboxes().onGap(new GapLog());
    } finally {
      client.unlock();
    }
    messageContext = messageContext(ClassFilter.from(client.settings()));
    String configured = client.settings().get(ClientSettings.CLIENT_ID);
    try {
      if (!configured.isEmpty()) {
        claim(configured);
      }
    } catch (JMSException e) {
      client.close();
      throw e;
    }
    client.onFailure(this::report);
  }

  /** Borrows the client of a connection that is not in use, until {@link #letGo}. */
  protected JmsConnection(JmsConnection pooledLink, MessagingDomain domain) {
    this.domain = domain;
    client = pooledLink.client;
    clientId = pooledLink.clientId;
    messageContext = messageContext(pooledLink.messageContext.classes());
    client.onFailure(this::report);
  }

  private MessageContext messageContext(ClassFilter classes) {
    return new MessageContext(classes, address -> call(new Request.DeleteTemporary(address)));
  }

  public final Client client() {
    return client;
  }

  /** Tells the exception listener, or else the log. The caller does not hold the lock. */
  final void report(Failure failure) {
    ExceptionListener listener = exceptionListener;
    if (listener == null) {
      LOG.log(Level.WARNING, failure.reason());
      return;
    }
    client.lock();
    try {
      client.engine().onReported(failure);
    } finally {
      client.unlock();
    }
    try {
      listener.onException(failure.toException());
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "An exception listener threw", e);
    }
  }

  final Reply call(Request request) throws JMSException {
    client.lock();
    try {
      checkOpen();
      return client.await(client.engine().connectionState().ask(request));
    } finally {
      client.unlock();
    }
  }

  final void checkOpen() throws JMSException {
    if (closed) {
      throw new jakarta.jms.IllegalStateException("The connection is closed");
    }
  }

  private void use() throws JMSException {
    checkOpen();
    used = true;
  }

  public String getTransport() {
    return client.engine().counts().transport();
  }

  public boolean isUsable() {
    return !closed && !client.engine().counts().hasEnded();
  }

  public void setCongestionListener(@Nullable CongestionListener listener) throws JMSException {
    CongestionWatch previous;
    client.lock();
    try {
      checkOpen();
      previous =
          congestionWatch.getAndSet(
              listener == null ? null : new CongestionWatch(client, listener));
    } finally {
      client.unlock();
    }
    stop(previous);
  }

  private static void stop(@Nullable CongestionWatch watch) {
    if (watch != null) {
      watch.stop();
    }
  }

  /** Whether messages may be handed over. Needs the lock. */
  final boolean isStarted() {
    return started;
  }

  /** Needs the lock. */
  final boolean isClosing() {
    return closing;
  }

  @Override
  public Session createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public Session createSession(int sessionMode) throws JMSException {
    return open(sessionMode, MessagingDomain.ANY);
  }

  @Override
  public Session createSession(boolean transacted, int acknowledgeMode) throws JMSException {
    return open(mode(transacted, acknowledgeMode), MessagingDomain.ANY);
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return open(mode(transacted, acknowledgeMode), MessagingDomain.QUEUES);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return open(mode(transacted, acknowledgeMode), MessagingDomain.TOPICS);
  }

  private static int mode(boolean transacted, int acknowledgeMode) throws JMSException {
    if (!transacted && acknowledgeMode == Session.SESSION_TRANSACTED) {
      throw new JMSException("A session that is not transacted needs an acknowledgement mode");
    }
    return transacted ? Session.SESSION_TRANSACTED : acknowledgeMode;
  }

  @Override
  public XASession createXASession() throws JMSException {
    return open(() -> new WeftXaSession(this, MessagingDomain.ANY));
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    return open(() -> new WeftXaSession(this, MessagingDomain.QUEUES));
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    return open(() -> new WeftXaSession(this, MessagingDomain.TOPICS));
  }

  final WeftSession open(int mode, MessagingDomain sessionDomain) throws JMSException {
    return open(() -> new WeftSession(this, AckMode.of(mode), sessionDomain));
  }

  private interface SessionMaker<T> {
    T make() throws JMSException;
  }

  private <T extends WeftSession> T open(SessionMaker<T> maker) throws JMSException {
    client.lock();
    try {
      use();
      client.engine().checkAlive();

      T session = maker.make();
      sessions.add(session);
      if (closing) {
        // A listener that is still running may open a session, and send through it.
        session.beginClosing();
      }
      return session;
    } finally {
      client.unlock();
    }
  }

  @Override
  public @Nullable String getClientID() throws JMSException {
    checkOpen();
    return clientId;
  }

  @Override
  public void setClientID(@Nullable String id) throws JMSException {
    client.lock();
    try {
      checkOpen();
      if (clientId != null || used) {
        throw new jakarta.jms.IllegalStateException(
            "A client id can be set only once, and before anything else is done");
      }
      claim(id);
    } finally {
      client.unlock();
    }
  }

  private void claim(@Nullable String id) throws JMSException {
    if (id == null || id.isEmpty() || id.length() > Address.LONGEST_NAME) {
      throw new InvalidClientIDException(
          "A client id must have 1 to " + Address.LONGEST_NAME + " characters");
    }
    clientId = id;
    try {
      call(new Request.ClaimClientId(id));
    } catch (JMSException e) {
      clientId = null;
      throw e;
    }
  }

  @Override
  public ConnectionMetaData getMetaData() throws JMSException {
    checkOpen();
    return new MetaData();
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() throws JMSException {
    checkOpen();
    return exceptionListener;
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
    checkOpen();
    exceptionListener = listener;
  }

  @Override
  public void start() throws JMSException {
    client.lock();
    try {
      use();
      client.engine().checkAlive();
      started = !closing;
      client.signal();
    } finally {
      client.unlock();
    }
  }

  @Override
  public void stop() throws JMSException {
    client.lock();
    try {
      use();
      for (WeftSession session : sessions) {
        session.listeners.checkNotInside("stop its own connection");
      }
      started = false;
      sessions.forEach(WeftSession::returnPrefetched);
      client.signal();
      client.awaitListeners(() -> started || hasNoRunningListener());
    } finally {
      client.unlock();
    }
  }

  @Override
  public void close() throws JMSException {
    List<WeftSession> ended = new ArrayList<>();
    client.lock();
    try {
      for (WeftSession session : sessions) {
        session.checkMayClose();
      }
      if (closing) {
        client.awaitUninterruptibly(() -> closed && hasLetGo(), Deadline.NEVER);
        return;
      }
      closing = true;
      started = false;
      sessions.forEach(WeftSession::beginClosing);
      client.awaitListeners(this::hasNoRunningListener);
      while (!sessions.isEmpty()) {
        WeftSession session = sessions.iterator().next();
        session.awaitCallbacks();
        session.finishClosing();
        ended.add(session);
      }
      closed = true;
      client.signal();
    } finally {
      client.unlock();
    }
    stop(congestionWatch.getAndSet(null));
    long unconfirmed = letGo();
    ended.forEach(WeftSession::joinThreads);
    if (unconfirmed > 0) {
      throw new JMSException(
          "The connection is closed, but the node has not confirmed "
              + unconfirmed
              + " of the messages that were sent through it, so they may be lost");
    }
  }

  /**
   * The last step of closing, taken once and without the lock.
   *
   * @return how many messages may have been lost without the application's knowing
   */
  protected long letGo() {
    return client.close();
  }

  /** Needs the lock. */
  protected boolean hasLetGo() {
    return client.engine().failure() != null;
  }

  private boolean hasNoRunningListener() {
    return sessions.stream().noneMatch(session -> session.listeners.isBusy());
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return WeftConnectionConsumer.start(
        this, pool, maxMessages, session -> session.createConsumer(destination, selector));
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) queue, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) topic, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return WeftConnectionConsumer.start(
        this, pool, maxMessages, session -> session.createSharedConsumer(topic, name, selector));
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return WeftConnectionConsumer.start(
        this,
        pool,
        maxMessages,
        session -> session.createDurableConsumer(topic, name, selector, false));
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return WeftConnectionConsumer.start(
        this,
        pool,
        maxMessages,
        session -> session.createSharedDurableConsumer(topic, name, selector));
  }

  @Override
  public String toString() {
    return "Weft connection to " + client;
  }
}

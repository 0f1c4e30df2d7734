package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.BrowserChannel;
import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.IncomingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.SessionChannel;
import io.weft.client.TransactionChannel;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Failure;
import io.weft.client.engine.FeedInbox;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.Inboxes;
import io.weft.client.engine.PendingCall;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One session: it puts the session's parts together, opens its channels, and closes them in order.
 */
final class ProviderSession implements SessionChannel {
  final SessionState state;
  final ListenerDispatcher listeners;

  private final EngineDriver driver;
  private final Context context;
  private final SendStream sendStream;
  private final CompletionDispatcher completions;
  private final SessionSender sender;
  private final WeftXaResource xaResource;
  private final SessionCommitter committer;
  private final Set<Inbox> browsing = new LinkedHashSet<>();

  /**
   * What the sessions of one connection share.
   *
   * @param report tells the application of a failure; it is called without the lock
   */
  record Context(
      EngineDriver driver,
      LocalBranches branches,
      BooleanSupplier isStarted,
      Consumer<Failure> report,
      Consumer<ProviderSession> onClosed) {}

  /** Needs the lock. */
  ProviderSession(Context context, AckMode mode) throws ClientException {
    this.context = context;
    driver = context.driver();
    sendStream = new SendStream(driver.engine(), driver.randomName());
    state = new SessionState(driver, mode, context.isStarted());
    listeners = new ListenerDispatcher(state, context.report());
    completions = new CompletionDispatcher(driver, sendStream);
    sender = new SessionSender(state, sendStream, completions, listeners);
    xaResource = new WeftXaResource(state, sendStream, completions, listeners, context.branches());
    committer = new SessionCommitter(state, sendStream, completions, xaResource);
  }

  @Override
  public AckMode mode() {
    return state.mode;
  }

  @Override
  public ProducerChannel openProducer() {
    return sender.new Channel();
  }

  @Override
  public void checkCanSend(Address address) throws ClientException {
    sender.checkExists(address);
  }

  @Override
  public TransactionChannel transactions() {
    return committer;
  }

  /** Asks the node for an inbox. Called with the lock. */
  private interface Opener {
    Inbox open(Inboxes inboxes) throws ClientException;
  }

  /**
   * Opens an inbox and adds it to a set, or closes it again if the session has closed meanwhile.
   */
  private Inbox open(Opener opener, Set<Inbox> into) throws ClientException {
    driver.lock();
    try {
      state.checkOpen();
      Inbox inbox = opener.open(driver.engine().inboxes());
      driver.await(inbox.opening());
      if (inbox instanceof FeedInbox subscriber) {
        driver.viewRing(subscriber);
      }
      if (state.isClosed()) {
        inbox.close();
        driver.flush();
        state.checkOpen();
      }
      into.add(inbox);
      return inbox;
    } finally {
      driver.unlock();
    }
  }

  private ConsumerChannel openConsumer(Opener opener) throws ClientException {
    Inbox inbox = open(opener, state.inboxes);
    return new SessionConsumer(
        state,
        inbox,
        listeners,
        (consumer, wait) ->
            new SessionLoader(
                state,
                consumer,
                wait,
                target -> ((ProviderSession) target).listeners,
                context.report()));
  }

  private ConsumeMode consumeMode() {
    return state.mode == AckMode.PRE || state.unacked.preAcknowledges
        ? ConsumeMode.AT_MOST_ONCE
        : ConsumeMode.AT_LEAST_ONCE;
  }

  @Override
  public ConsumerChannel consume(Address queue, String selector) throws ClientException {
    return openConsumer(inboxes -> inboxes.consume(queue, selector, consumeMode()));
  }

  @Override
  public ConsumerChannel subscribe(
      Address topic, @Nullable MessageSelector selector, boolean noLocal) throws ClientException {
    String text = selector == null ? "" : selector.text();
    try {
      if (DestinationName.of(topic).options().get(NameOptions.RETROACTIVE)) {
        // A topic's log cannot start with the history, but the queue of a subscription can.
        return join(
            "retroactive-" + UUID.randomUUID(),
            new SubscriptionSpec(topic, text, noLocal, false, true));
      }
      return openConsumer(inboxes -> inboxes.subscribe(topic, selector, noLocal));
    } catch (ClientException e) {
      if (e.code() != ErrorCode.NAMES_QUEUE) {
        throw e;
      }
      if (noLocal) {
        throw new ClientException(
            ErrorCode.INVALID_DESTINATION,
            "The " + topic + " names a queue, whose consumer cannot have noLocal");
      }
      return consume(topic, text);
    }
  }

  @Override
  public ConsumerChannel join(String name, SubscriptionSpec spec) throws ClientException {
    return openConsumer(inboxes -> inboxes.join(name, spec, consumeMode()));
  }

  @Override
  public BrowserChannel browse(Address queue, String selector) throws ClientException {
    return new SessionBrowser(
        state,
        open(inboxes -> inboxes.consume(queue, selector, ConsumeMode.BROWSE), browsing),
        browsing);
  }

  @Override
  public void acknowledge() throws ClientException {
    state.unacked.acknowledge();
  }

  @Override
  public void recover() throws ClientException {
    driver.lock();
    try {
      state.checkOpen();
      driver.engine().checkAlive();
      state.unacked.fail();
    } finally {
      driver.unlock();
    }
  }

  @Override
  public void setListener(@Nullable Consumer<IncomingMessage> listener) {
    listeners.sessionListener = listener;
  }

  @Override
  public void runLoaded() {
    listeners.runLoaded();
  }

  @Override
  public boolean isClosed() {
    return state.isClosed();
  }

  @Override
  public void checkMayClose() throws ClientException {
    listeners.checkNotInside("close its own session or connection");
    completions.checkNotInside("close its own session or connection");
  }

  @Override
  public void close() throws ClientException {
    driver.lock();
    try {
      checkMayClose();
      state.beginClosing();
      awaitCallbacks();
      PendingCall last = finishClosing();
      if (last != null) {
        driver.awaitBriefly(last::isDone);
      }
    } finally {
      driver.unlock();
    }
    joinThreads();
  }

  /** Needs the lock. */
  void awaitCallbacks() {
    driver.awaitListeners(() -> !listeners.isBusy());
    completions.finish();
  }

  /**
   * Closes the session. Returns the call that completes once the node has all its sends, or null if
   * another thread closed it first.
   */
  @Nullable PendingCall finishClosing() {
    if (state.isClosed()) {
      return null;
    }
    xaResource.onSessionClosing();
    state.markClosed();
    context.onClosed().accept(this);
    state.inboxes.forEach(Inbox::close);
    browsing.forEach(Inbox::close);
    listeners.unload();
    state.guard.clear();
    state.unacked.takeAll().forEach(DeliveryRange::fail);
    PendingCall last = sendStream.close();
    driver.signal();
    return last;
  }

  /** The caller does not hold the lock. */
  void joinThreads() {
    listeners.join();
    completions.join();
  }
}

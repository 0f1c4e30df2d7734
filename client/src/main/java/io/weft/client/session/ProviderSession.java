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
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.name.NameOptions;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import java.util.LinkedHashSet;
import java.util.List;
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
  private final CompletionDispatcher completions;
  private final SendRouter router;
  private final WeftXaResource xaResource;
  private final SessionCommitter committer;
  private final Set<InboxGroup> browsing = new LinkedHashSet<>();

  /**
   * What the sessions of one connection share.
   *
   * @param report tells the application of a failure; it is called without the lock
   */
  record Context(
      EngineDriver driver,
      LocalBranches branches,
      BranchHomes homes,
      BooleanSupplier isStarted,
      Consumer<Failure> report,
      Consumer<ProviderSession> onClosed) {}

  /** Needs the lock. */
  ProviderSession(Context context, AckMode mode) throws ClientException {
    this.context = context;
    driver = context.driver();
    state = new SessionState(driver, mode, context.isStarted());
    listeners = new ListenerDispatcher(state, context.report());
    completions = new CompletionDispatcher(driver);
    xaResource =
        new WeftXaResource(state, completions, listeners, context.branches(), context.homes());
    router = new SendRouter(state, completions, listeners, xaResource);
    committer = new SessionCommitter(state, completions, xaResource);
  }

  @Override
  public AckMode mode() {
    return state.mode;
  }

  @Override
  public ProducerChannel openProducer() {
    return router.new Channel();
  }

  @Override
  public void checkCanSend(Address address) throws ClientException {
    router.checkExists(address);
  }

  @Override
  public TransactionChannel transactions() {
    return committer;
  }

  private ConsumerChannel openConsumer(Request.Locating place, InboxGroup.Opener opener)
      throws ClientException {
    InboxGroup inboxes = new InboxOpening(state, place, opener).open(state.inboxes, true);
    return new SessionConsumer(
        state,
        inboxes,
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
    return openConsumer(
        new Request.Locate(queue, false),
        inboxes -> inboxes.consume(queue, selector, consumeMode()));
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
      return openConsumer(
          new Request.Locate(topic, false), inboxes -> inboxes.subscribe(topic, selector, noLocal));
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
    return openConsumer(
        new Request.LocateSubscription(name, spec),
        inboxes -> inboxes.join(name, spec, consumeMode()));
  }

  @Override
  public BrowserChannel browse(Address queue, String selector) throws ClientException {
    InboxOpening opening =
        new InboxOpening(
            state,
            new Request.Locate(queue, false),
            inboxes -> inboxes.consume(queue, selector, ConsumeMode.BROWSE));
    return new SessionBrowser(state, opening.open(browsing, false), browsing);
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
      finishClosing().run();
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
   * Closes the session. Returns a brief wait for the node to take all its sends, which does nothing
   * if another thread closed it first.
   */
  Runnable finishClosing() {
    xaResource.onSessionClosing();
    if (state.isClosed()) {
      return () -> {};
    }
    state.markClosed();
    context.onClosed().accept(this);
    state.inboxes.forEach(InboxGroup::close);
    browsing.forEach(InboxGroup::close);
    listeners.unload();
    state.guard.clear();
    List<DeliveryRange> unacked = state.unacked.takeAll();
    unacked.forEach(DeliveryRange::fail);
    Runnable last =
        state.streams.close(
            engine ->
                unacked.stream().anyMatch(range -> range.engine() == engine)
                    || state.inboxes.stream().anyMatch(consumer -> consumer.readsFrom(engine)));
    driver.signal();
    return last;
  }

  /** The caller does not hold the lock. */
  void joinThreads() {
    listeners.join();
    completions.join();
  }
}

package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.SendStream;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.PartitionFinder;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.settings.DeliverySettings;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the partition for each of a session's sends, and has the session's sender there make it.
 * Any partition takes any send, but the sends to one address keep their order only through one. So
 * the choice stands until that partition has them all, and has shipped any that are for another.
 * Needs the lock, except where it says.
 */
final class SendRouter {
  private static final int FEWEST_PRUNED = 64;

  private final SessionState session;
  private final EngineDriver driver;
  private final Engines engines;
  private final SessionStreams streams;
  private final CompletionDispatcher completions;
  private final ListenerDispatcher listeners;
  private final WeftXaResource xaResource;
  private final SessionSender first;
  private final Map<SendStream, SessionSender> senders = new HashMap<>();
  private final Map<Address, Choice> choices = new HashMap<>();
  private @Nullable Choice lastChoice;
  private int pruneAt = FEWEST_PRUNED;

  /** The last send that was made while the node had one partition; 0 once it is delivered. */
  private long lastSentAlone;

  private static final class Choice {
    final Address address;
    final SessionSender sender;
    long lastSent;

    /** How many sends are being made, which have no number yet. */
    int inProgress;

    Choice(Address address, SessionSender sender) {
      this.address = address;
      this.sender = sender;
    }

    boolean stands() {
      return inProgress > 0
          || sender.stream().engine().routes().carries(address)
          || !sender.stream().hasDelivered(lastSent);
    }
  }

  /** One producer of the session. Each method takes the lock. */
  final class Channel implements ProducerChannel {
    private final @Nullable RateLimit rate =
        RateLimit.of(driver, driver.settings().get(DeliverySettings.PRODUCER_MAX_RATE));
    private volatile boolean closed;

    @Override
    public void send(
        Address to, OutgoingMessage message, SendOptions options, @Nullable SendListener listener)
        throws ClientException {
      driver.lock();
      try {
        if (rate != null) {
          rate.await(() -> closed || session.isClosing());
          rate.count();
        }
        if (listener != null) {
          completions.awaitRoom();
        }
        if (engines.hasSeveralPartitions()) {
          route(to, message, options, listener);
        } else {
          sendAlone(to, message, options, listener);
        }
      } finally {
        driver.unlock();
      }
    }

    private void sendAlone(
        Address to, OutgoingMessage message, SendOptions options, @Nullable SendListener listener)
        throws ClientException {
      try {
        first.send(this, to, message, options, listener);
      } finally {
        lastSentAlone = first.stream().nextSequence() - 1;
      }
    }

    private void route(
        Address to, OutgoingMessage message, SendOptions options, @Nullable SendListener listener)
        throws ClientException {
      Choice choice = choose(this, to);
      SendStream stream = choice.sender.stream();
      choice.inProgress++;
      try {
        if (xaResource.mustEnlist(stream)) {
          choice.sender.awaitReady(this, to);
          xaResource.enlist(stream);
        }
        choice.sender.send(this, to, message, options, listener);
      } finally {
        choice.inProgress--;
        choice.lastSent = stream.nextSequence() - 1;
      }
    }

    @Override
    public void close() throws ClientException {
      completions.checkNotInside("close its own producer");
      driver.lock();
      try {
        completions.awaitAll();
        closed = true;
        driver.signal();
      } finally {
        driver.unlock();
      }
    }

    @Override
    public boolean isClosed() {
      return closed;
    }
  }

  SendRouter(
      SessionState session,
      CompletionDispatcher completions,
      ListenerDispatcher listeners,
      WeftXaResource xaResource) {
    this.session = session;
    this.completions = completions;
    this.listeners = listeners;
    this.xaResource = xaResource;
    driver = session.driver;
    engines = driver.engines();
    streams = session.streams;
    first = senderOf(streams.first());
  }

  private SessionSender senderOf(SendStream stream) {
    return senders.computeIfAbsent(
        stream, key -> new SessionSender(session, key, completions, listeners));
  }

  /** Throws unless a send to the address would be let through. Takes the lock. */
  void checkExists(Address address) throws ClientException {
    driver.lock();
    try {
      Engine engine =
          engines.hasSeveralPartitions() ? find(address, this::checkNotClosing) : engines.first();
      if (engines.hasSeveralPartitions()) {
        streams.in(engine);
      }
      driver.await(engine.routes().to(address).binding());
    } finally {
      driver.unlock();
    }
  }

  private void checkNotClosing() throws ClientException {
    if (session.isClosing()) {
      throw new ClientException(ErrorCode.ILLEGAL_STATE, "The session is closing");
    }
  }

  private Choice choose(ProducerChannel producer, Address address) throws ClientException {
    Choice choice =
        lastChoice != null && lastChoice.address.equals(address)
            ? lastChoice
            : choices.get(address);
    if (choice == null || !choice.stands()) {
      choice = chooseAnew(producer, address);
    }
    if (choice != lastChoice) {
      lastChoice = choice;
    }
    return choice;
  }

  private Choice chooseAnew(ProducerChannel producer, Address address) throws ClientException {
    session.checkOpen();
    SendStream alone = streams.first();
    if (lastSentAlone > 0 && alone.hasDelivered(lastSentAlone)) {
      lastSentAlone = 0;
    }
    Engine engine =
        lastSentAlone > 0
            ? alone.engine()
            : find(address, first.limitOnLocating(producer, address));
    // A completion listener may have chosen meanwhile.
    Choice choice = choices.get(address);
    if (choice == null || !choice.stands()) {
      prune();
      choice = new Choice(address, senderOf(streams.in(engine)));
      choices.put(address, choice);
    }
    return choice;
  }

  private Engine find(Address address, PartitionFinder.Check check) throws ClientException {
    for (Engine engine : engines.all()) {
      if (engine.routes().carries(address)) {
        return engine;
      }
    }
    PartitionFinder finder = driver.finder();
    return finder.open(finder.locate(new Request.Locate(address, true), check).get(0), check);
  }

  private void prune() {
    if (choices.size() >= pruneAt) {
      choices.values().removeIf(choice -> !choice.stands());
      lastChoice = null;
      pruneAt = FEWEST_PRUNED + 2 * choices.size();
    }
  }
}

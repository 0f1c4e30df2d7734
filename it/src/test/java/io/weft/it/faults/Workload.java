package io.weft.it.faults;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;

import io.weft.core.wait.Deadline;
import io.weft.it.faults.History.Work;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.XAJMSContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.transaction.xa.XAException;

/**
 * Applications that know nothing of faults, except that a transaction may be rolled back. Each has
 * its own connection, by {@code tcp://} or {@code weft://} in turn. One thread directs them.
 *
 * <pre>
 * small, large ─► in ─► transaction ─► middle ─► two phases ─► out ─► transaction
 * asynchronous ─► direct ─► automatic acknowledgement
 * publisher ─► topic news ─► durable subscription ─► transaction
 * delayed ─► later ─► transaction
 * mixed, expiring ─► topic mixed ─► durable ─► automatic acknowledgement
 *                            └─► shared ─► a lasting transaction
 * keeper, a lasting prepared branch ─► kept, which is read only at the end
 * </pre>
 *
 * <p>In a cluster each of those transactions that forwards spans two partitions. These cross too:
 *
 * <pre>
 * doomed ─► brief ─► expiry ─► expired ─► transaction
 * relaying ─► relay ─► a policy's forward ─► relayed ─► transaction
 * the lasting branch ─► also-kept
 * </pre>
 */
final class Workload {
  static final String TOPIC = "news";

  /** A topic whose subscribers go on receiving while the leader can confirm nothing. */
  static final String MIXED = "mixed";

  static final String DURABLE = "durable";
  static final String SHARED = "shared";

  /** The one queue that is read outside a transaction. */
  static final String ACKNOWLEDGED = "direct";

  static final String KEPT = "kept";
  static final String ALSO_KEPT = "also-kept";
  static final String BRIEF = "brief";
  static final String EXPIRED = "expired";
  static final String RELAY = "relay";
  static final String RELAYED = "relayed";

  private static final String OPTIONS =
      "?initialConnectAttempts=-1&reconnectAttempts=-1&maxRetryInterval=200";
  private static final String ASYNCHRONOUS = "asynchronous";
  private static final String BRANCH = "branch";
  private static final String RELAYING = "relaying";

  /** A producer pauses after each send, and while it has {@code most} messages underway. */
  private record Source(String producer, String place, int pauseMillis, long most) {}

  private static final List<Source> SOURCES =
      List.of(
          new Source("small", "in", 2, 100),
          new Source(Letter.LARGE, "in", 500, 2),
          new Source(ASYNCHRONOUS, ACKNOWLEDGED, 2, 100),
          new Source("publisher", TOPIC, 5, 100),
          new Source(Letter.DELAYED, "later", 20, 100),
          new Source(Letter.MIXED, MIXED, 5, 400),
          new Source(Letter.EXPIRING, MIXED, 50, Long.MAX_VALUE),
          new Source("keeper", KEPT, 20, Long.MAX_VALUE));

  /** Those whose messages the cluster itself ships to another partition. */
  private static final List<Source> SHIPPED =
      List.of(new Source(Letter.DOOMED, EXPIRED, 10, 200), new Source(RELAYING, RELAYED, 5, 100));

  private final List<Source> sources = new ArrayList<>(SOURCES);
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final Crew senders = new Crew(failure);
  private final Crew readers = new Crew(failure);
  private final List<JMSContext> contexts = new ArrayList<>();
  private final History history;
  private final Shape shape;
  private final Random seeds;
  private final Coordinator coordinator;
  private volatile boolean isHolding;

  /** Starts the applications. */
  Workload(History history, Shape shape, long seed) throws JMSException, XAException {
    this.history = history;
    this.shape = shape;
    seeds = new Random(seed);
    transact("in", "middle");
    transact("out");
    transact(TOPIC);
    transact("later");
    Reader direct = new Reader(history, connect(JMSContext.AUTO_ACKNOWLEDGE), ACKNOWLEDGED);
    readers.repeat(direct.name(), direct::acknowledge);
    JMSContext named = factory().createContext();
    named.setClientID("subscriber");
    Reader durable = new Reader(history, own(named), DURABLE);
    readers.repeat(durable.name(), durable::acknowledge);
    Reader shared = new Reader(history, connect(JMSContext.SESSION_TRANSACTED), SHARED);
    readers.repeat(shared.name(), () -> shared.transactWhile(() -> isHolding));
    XAJMSContext context = own(factory().createXAContext());
    Reader middle = new Reader(history, context, "middle", "out");
    List<Letter> kept = new ArrayList<>(List.of(new Letter(KEPT, BRANCH, 0)));
    if (shape == Shape.CLUSTER) {
      kept.add(new Letter(ALSO_KEPT, BRANCH, 0));
      SHIPPED.forEach(source -> transact(source.place));
      sources.addAll(SHIPPED);
    }
    coordinator = new Coordinator(history, context, middle, kept);
    Random random = new Random(seeds.nextLong());
    readers.repeat(middle.name(), () -> coordinator.transact(random));
    sources.forEach(this::send);
  }

  static Destination destination(String place) {
    return place.equals(TOPIC) || place.equals(MIXED) ? topic(place) : queue(place);
  }

  /** The destination to which a letter is sent. */
  static String entranceOf(Letter letter) {
    if (letter.place().equals(DURABLE) || letter.place().equals(SHARED)) {
      return MIXED;
    }
    return switch (letter.producer()) {
      case Letter.DOOMED -> BRIEF;
      case RELAYING -> RELAY;
      default -> letter.place();
    };
  }

  /** What {@link #sweep} reads. */
  static List<String> swept(Shape shape) {
    List<String> places =
        new ArrayList<>(List.of(KEPT, "in", "middle", "out", TOPIC, "later", "DLQ"));
    if (shape == Shape.CLUSTER) {
      places.addAll(List.of(ALSO_KEPT, EXPIRED, RELAYED));
    }
    return places;
  }

  private WeftConnectionFactory factory() {
    String waiting = shape == Shape.GROUP ? "" : "&waitStrategy=1us";
    return new WeftConnectionFactory(
        shape.url(contexts.size() % 2 == 0 ? "tcp" : "weft") + OPTIONS + waiting);
  }

  private JMSContext connect(int mode) {
    return own(factory().createContext(mode));
  }

  private <C extends JMSContext> C own(C context) {
    contexts.add(context);
    context.setExceptionListener(e -> failure.compareAndSet(null, e));
    return context;
  }

  private void transact(String place, String... onward) {
    Reader reader = new Reader(history, connect(JMSContext.SESSION_TRANSACTED), place, onward);
    Random random = new Random(seeds.nextLong());
    readers.repeat(reader.name(), () -> reader.transact(random));
  }

  private void send(Source source) {
    JMSContext context = connect(JMSContext.AUTO_ACKNOWLEDGE);
    // Five machines leave a small host too little time to restart one under the full load.
    int pauseMillis =
        shape == Shape.GROUP ? source.pauseMillis : Math.min(500, 5 * source.pauseMillis);
    AtomicLong numbers = new AtomicLong();
    senders.repeat(
        source.producer,
        () -> {
          if (history.underway(source.producer) < source.most) {
            send(context, new Letter(source.place, source.producer, numbers.getAndIncrement()));
          }
          Thread.sleep(pauseMillis);
        });
  }

  private void send(JMSContext context, Letter letter) throws JMSException {
    Work work = history.begin(letter.producer());
    JMSProducer producer = context.createProducer();
    if (letter.producer().equals(ASYNCHRONOUS)) {
      producer.setAsync(confirming(work));
    } else if (letter.producer().equals(Letter.DELAYED)) {
      producer.setDeliveryDelay(100 + letter.number() % 10 * 300);
    } else if (letter.producer().equals(Letter.DOOMED)) {
      producer.setTimeToLive(1 + letter.number() % 10 * 20);
    }
    Message message;
    if (letter.place().equals(MIXED)) {
      vary(producer.setAsync(confirming(work)), letter);
      work.sending(letter.at(DURABLE), context);
      message = work.sending(letter.at(SHARED), context);
    } else {
      message = work.sending(letter, context);
    }
    producer.send(destination(entranceOf(letter)), message);
    if (producer.getAsync() == null) {
      work.confirmed();
    }
  }

  private static void vary(JMSProducer producer, Letter letter) {
    if (letter.producer().equals(Letter.EXPIRING)) {
      producer.setTimeToLive(1 + letter.number() % 10 * 20);
    } else {
      producer.setPriority((int) (letter.number() % 10));
      producer.setDeliveryDelay(letter.number() % 3 == 0 ? letter.number() % 20 * 100 : 0);
    }
  }

  private CompletionListener confirming(Work work) {
    return new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        work.confirmed();
      }

      @Override
      public void onException(Message message, Exception e) {
        failure.compareAndSet(null, e);
      }
    };
  }

  /**
   * Returns once a branch is prepared. That, and one transaction, then stay open until {@link
   * #awaitProgress}.
   */
  void holdBranch() throws InterruptedException {
    coordinator.hold(true);
    readers.await("a branch is prepared", coordinator::isHolding);
    isHolding = true;
  }

  /** Waits until each application has begun something new, and has had it confirmed. */
  void awaitProgress() throws InterruptedException {
    coordinator.hold(false);
    isHolding = false;
    long before = history.latestWork();
    for (Crew crew : List.of(readers, senders)) {
      for (String application : crew.applications()) {
        crew.await(application + " goes on", () -> history.hasConfirmedAfter(before, application));
      }
    }
  }

  /** Stops sending, lets the readers finish, and closes. Says whether all arrived in time. */
  boolean finish() throws InterruptedException {
    senders.stop();
    boolean arrived =
        readers.comesTrue(
            () ->
                sources.stream()
                    .allMatch(
                        source ->
                            source.most == Long.MAX_VALUE
                                || history.underway(source.producer) <= 0));
    readers.stop();
    contexts.forEach(JMSContext::close);
    return arrived;
  }

  /**
   * Reads all that is left, as a new client, which remembers nothing and so passes over nothing. It
   * leaves out {@code direct} and the topic {@code mixed}, since an automatic acknowledgement may
   * be lost with a leader.
   */
  void sweep() throws JMSException, XAException {
    WeftConnectionFactory factory = factory();
    try (XAJMSContext recovery = factory.createXAContext();
        JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      coordinator.recover(recovery.getXAResource());
      Map<String, Reader> sweepers = new HashMap<>();
      for (String place : swept(shape)) {
        sweepers.put(place, new Reader(history, context, place));
        sweepers.get(place).drain();
      }
      // A part that its home could not reach, as just after an election, commits a moment later.
      Deadline deadline = Deadline.afterMillis(Crew.PATIENCE_MILLIS);
      while (shape == Shape.CLUSTER && history.underway(BRANCH) > 0 && !deadline.hasPassed()) {
        sweepers.get(KEPT).commitWhatComes();
        sweepers.get(ALSO_KEPT).commitWhatComes();
      }
    }
  }
}

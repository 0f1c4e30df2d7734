package io.weft.it.swarm;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * The client process of one {@link Round}, which uses only the JMS API. It says {@code sent} when
 * all is sent and {@code drained} when all has arrived, and goes on at a line of input. It ends
 * with status 1 at the first thing that is wrong.
 */
final class Application {
  private static final int STUCK_SECONDS = 90;

  /** Bounds the bodies that the senders hold at once, which are the application's own memory. */
  final Semaphore bodies = new Semaphore((int) (Runtime.getRuntime().maxMemory() / 7), true);

  final AtomicLong progress = new AtomicLong();

  private final Map<String, Tally> tallies = new LinkedHashMap<>();
  private final List<Thread> threads = new ArrayList<>();
  private final CountDownLatch drainBegins = new CountDownLatch(1);
  private final Round round;
  private final String url;
  private final String slowUrl;
  private volatile boolean isOver;

  private interface Work {
    void run() throws Exception;
  }

  private Application(Round round, String url, String slowUrl) {
    this.round = round;
    this.url = url;
    this.slowUrl = slowUrl;
    round.flows().forEach(flow -> tallies.put(flow.name(), new Tally(flow)));
  }

  /** Takes a seed, the node's URL, and the URL of a slow link to it. */
  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> fail(failure));
    new Application(Round.of(Long.parseLong(arguments[0])), arguments[1], arguments[2]).run();
    System.exit(0);
  }

  static void fail(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private void run() throws Exception {
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    for (Flow flow : round.flows()) {
      subscribe(flow);
    }
    List<Thread> senders = new ArrayList<>();
    round
        .flows()
        .forEach(
            flow ->
                IntStream.range(0, flow.senders())
                    .forEach(i -> senders.add(start(() -> send(flow, i)))));
    await(
        () ->
            senders.stream().noneMatch(Thread::isAlive)
                && round.flows().stream().allMatch(this::isSettled));
    System.out.println("sent");
    input.readLine();

    for (String name : List.of("DLQ", "ExpiryQueue")) {
      Session session = connect(url).createSession(Session.SESSION_TRANSACTED);
      receive(session, session.createConsumer(session.createQueue(name)), Flow.Failing.NEVER, true);
    }
    drainBegins.countDown();
    await(() -> round.flows().stream().allMatch(flow -> round.loses(flow) || missing(flow) == 0));
    isOver = true;
    await(() -> threads.stream().noneMatch(Thread::isAlive));
    System.out.println("drained");
    input.readLine();
  }

  /** Whether all that can arrive before the drain has. */
  private boolean isSettled(Flow flow) {
    boolean mayWait =
        flow.absent() || flow.timeToLive() > 0 || flow.failing() != Flow.Failing.NEVER;
    return mayWait || missing(flow) == 0;
  }

  private long missing(Flow flow) {
    return tallies.get(flow.name()).missing();
  }

  private void await(BooleanSupplier condition) throws InterruptedException {
    long seen = -1;
    for (int quiet = 0; !condition.getAsBoolean(); Thread.sleep(20)) {
      quiet = progress.get() == seen ? quiet + 1 : 0;
      seen = progress.get();
      if (quiet > STUCK_SECONDS * 50) {
        Thread.getAllStackTraces()
            .forEach((thread, stack) -> System.err.println(thread + " " + Arrays.toString(stack)));
        throw new AssertionError(
            "Nothing moves. Missing: " + round.flows().stream().map(this::missing).toList());
      }
    }
  }

  private Connection connect(String to) throws JMSException {
    Connection connection = new WeftConnectionFactory(to).createConnection();
    connection.start();
    return connection;
  }

  static Destination destinationOf(Flow flow, Session session) throws JMSException {
    return switch (flow.kind()) {
      case QUEUE -> session.createQueue(flow.name());
      case LAST_VALUE -> session.createQueue(flow.name() + "?last-value=true");
      case DURABLE, PLAIN -> session.createTopic(flow.name());
    };
  }

  private void send(Flow flow, int part) throws JMSException {
    try (Connection connection = connect(url)) {
      long count = flow.count();
      new Sender(flow, this, connection)
          .send((int) (count * part / flow.senders()), (int) (count * (part + 1) / flow.senders()));
    }
  }

  private void subscribe(Flow flow) throws JMSException {
    for (int subscription = 0; subscription < flow.subscriptions(); subscription++) {
      String name = flow.name() + "-" + subscription;
      if (flow.kind() == Flow.Kind.DURABLE) {
        try (Connection connection = connect(url)) {
          Session session = connection.createSession();
          session.createSharedDurableConsumer(session.createTopic(flow.name()), name);
        }
      }
      for (int i = 0; i < flow.consumers(); i++) {
        boolean isPlain = flow.kind() == Flow.Kind.PLAIN;
        Session session =
            connect(flow.slowLink() ? slowUrl : url)
                .createSession(isPlain ? Session.AUTO_ACKNOWLEDGE : Session.SESSION_TRANSACTED);
        Destination from = destinationOf(flow, session);
        MessageConsumer consumer =
            flow.kind() == Flow.Kind.DURABLE
                ? session.createSharedDurableConsumer((Topic) from, name)
                : session.createConsumer(from, flow.selectors() ? "half = " + i % 2 : null);
        receive(session, consumer, flow.failing(), flow.absent());
      }
    }
  }

  private void receive(
      Session session, MessageConsumer consumer, Flow.Failing failing, boolean absent) {
    threads.add(
        start(
            () -> {
              if (absent) {
                drainBegins.await();
              }
              new Receiver(this, session, consumer, failing).receiveUntil(() -> isOver);
              session.close();
            }));
  }

  private static Thread start(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception e) {
                fail(e);
              }
            });
    thread.start();
    return thread;
  }

  Flow flow(String name) {
    return round.flows().stream().filter(each -> each.name().equals(name)).findAny().orElseThrow();
  }

  /** Every receipt is committed, so not even a restart may repeat one. */
  void count(String flow, int number) {
    tallies.get(flow).add(number);
  }

  /** A transaction may be lost only with a node that was killed, or with a group's leader. */
  void tolerateLostLeader(TransactionRolledBackException failure) throws JMSException {
    if ((round.nodes() == 1 && !round.restart())
        || failure.getMessage().matches(".*(heap|transactionLimit).*")) {
      throw failure;
    }
  }
}

package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Deadline;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Applications that know nothing of faults, except that a commit may be rolled back. Each has its
 * own thread and connection, over TCP or shared memory in turn.
 *
 * <pre>
 * send ─► in ─► one transaction ─┬► left ─► transacted reader
 *                                └► right ─► auto-acknowledging reader
 * asynchronous send ─► direct ─► auto-acknowledging reader
 * send ─► topic news ─► durable subscription ─► transacted reader
 * </pre>
 */
final class Load implements AutoCloseable {
  private static final String OPTIONS =
      "?reconnectAttempts=-1&retryInterval=20&maxRetryInterval=40";
  private static final int MOST_WAITING = 1000;
  private static final int MOST_UNCONFIRMED = 16;

  private final Flow in = new Flow("in");
  private final Flow left = new Flow("left");
  private final Flow right = new Flow("right");
  private final Flow direct = new Flow("direct");
  private final Flow news = new Flow("news");
  final List<Flow> flows = List.of(in, left, right, direct, news);
  final AtomicLong commits = new AtomicLong();
  final AtomicLong rollbacks = new AtomicLong();

  private final Map<Flow, AtomicLong> confirmed = new HashMap<>();
  private final List<BooleanSupplier> allConfirmed = new ArrayList<>();
  private final List<Connection> connections = new ArrayList<>();
  private final List<Thread> senders = new ArrayList<>();
  private final List<Thread> readers = new ArrayList<>();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final KillableNode node;
  private volatile boolean sending = true;
  private volatile boolean reading = true;

  private interface Work {
    void run() throws JMSException, InterruptedException;
  }

  Load(KillableNode node) {
    this.node = node;
  }

  void start() throws JMSException {
    Session subscriber = session(Session.SESSION_TRANSACTED);
    commit(subscriber, subscribe(subscriber), news);
    Session forwarder = session(Session.SESSION_TRANSACTED);
    commit(forwarder, forwarder.createConsumer(queue(in.name)), in, left, right);
    Session reader = session(Session.SESSION_TRANSACTED);
    commit(reader, reader.createConsumer(queue(left.name)), left);
    acknowledge(right);
    acknowledge(direct);
    send(queue(in.name), in, left, right);
    send(queue(direct.name), direct);
    send(topic(news.name), news);
  }

  static MessageConsumer subscribe(Session session) throws JMSException {
    return session.createSharedDurableConsumer(topic("news"), "reader");
  }

  private Session session(int mode) throws JMSException {
    String url = node.url(connections.size() % 2 == 0 ? "tcp" : "shm") + OPTIONS;
    Connection connection = new WeftConnectionFactory(url).createConnection();
    connections.add(connection);
    connection.setExceptionListener(e -> failure.compareAndSet(null, e));
    connection.start();
    return connection.createSession(mode);
  }

  private void send(Destination destination, Flow... reached) throws JMSException {
    Session session = session(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(destination);
    AtomicLong count = new AtomicLong();
    AtomicLong sent = new AtomicLong();
    CompletionListener counter =
        new CompletionListener() {
          @Override
          public void onCompletion(Message message) {
            count.incrementAndGet();
          }

          @Override
          public void onException(Message message, Exception e) {
            failure.compareAndSet(null, e);
          }
        };
    Stream.of(reached).forEach(flow -> confirmed.put(flow, count));
    allConfirmed.add(() -> count.get() == sent.get());
    senders.add(
        repeat(
            () -> sending,
            () -> {
              if (sent.get() - count.get() >= MOST_UNCONFIRMED
                  || Stream.of(reached)
                      .anyMatch(flow -> sent.get() - flow.settled() > MOST_WAITING)) {
                Thread.sleep(1);
              } else if (reached[0] == direct) {
                producer.send(Flow.message(session, sent.getAndIncrement()), counter);
              } else {
                producer.send(Flow.message(session, sent.getAndIncrement()));
                count.incrementAndGet();
              }
            }));
  }

  private void acknowledge(Flow flow) throws JMSException {
    MessageConsumer consumer = session(Session.AUTO_ACKNOWLEDGE).createConsumer(queue(flow.name));
    readers.add(
        repeat(
            () -> reading,
            () -> {
              Message message = consumer.receive(200);
              if (message != null) {
                flow.settle(flow.see(message));
              }
            }));
  }

  private void commit(Session session, MessageConsumer consumer, Flow flow, Flow... onward)
      throws JMSException {
    MessageProducer producer = session.createProducer(null);
    readers.add(
        repeat(
            () -> reading,
            () -> {
              List<Long> batch = new ArrayList<>();
              while (batch.size() <= flow.settled() % 5) {
                Message message = consumer.receive(200);
                if (message == null) {
                  break;
                }
                batch.add(flow.see(message));
                for (Flow next : onward) {
                  producer.send(queue(next.name), message);
                }
              }
              if (!batch.isEmpty() && commits(session)) {
                batch.forEach(flow::settle);
              }
            }));
  }

  private boolean commits(Session session) throws JMSException {
    try {
      session.commit();
      commits.incrementAndGet();
      return true;
    } catch (TransactionRolledBackException e) {
      rollbacks.incrementAndGet();
      return false;
    }
  }

  private Thread repeat(BooleanSupplier wanted, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                while (wanted.getAsBoolean()) {
                  work.run();
                }
              } catch (JMSException | InterruptedException | RuntimeException | AssertionError e) {
                failure.compareAndSet(null, e);
              }
            },
            "test-load");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  long confirmedSends() {
    return confirmed.get(in).get() + confirmed.get(direct).get() + confirmed.get(news).get();
  }

  /** Waits until every reader has settled more than it has now. */
  void awaitProgress() throws InterruptedException {
    Map<Flow, Long> before = new HashMap<>();
    flows.forEach(flow -> before.put(flow, flow.settled()));
    until(
        "every reader goes on",
        () -> flows.stream().allMatch(flow -> flow.settled() > before.get(flow)));
  }

  /** Stops sending, and waits until the readers have had exactly what was confirmed. */
  void finish() throws InterruptedException {
    sending = false;
    until("the sends return", () -> senders.stream().noneMatch(Thread::isAlive));
    until(
        "every send is confirmed",
        () -> allConfirmed.stream().allMatch(BooleanSupplier::getAsBoolean));
    until(
        "all that was confirmed arrives",
        () -> flows.stream().allMatch(flow -> flow.settled() == confirmed.get(flow).get()));
    reading = false;
    until("the readers end", () -> readers.stream().noneMatch(Thread::isAlive));
  }

  private void until(String what, BooleanSupplier condition) throws InterruptedException {
    Deadline deadline = Deadline.afterMillis(TestNode.PATIENCE_MILLIS);
    while (!condition.getAsBoolean() && failure.get() == null) {
      assertThat(deadline.hasPassed())
          .withFailMessage(
              () ->
                  "Waited in vain until "
                      + what
                      + "; settled "
                      + flows
                      + " of "
                      + confirmed.values())
          .isFalse();
      Thread.sleep(2);
    }
    if (failure.get() != null) {
      throw new AssertionError("An application failed", failure.get());
    }
  }

  @Override
  public void close() throws JMSException {
    sending = false;
    reading = false;
    for (Connection connection : connections) {
      connection.close();
    }
  }
}

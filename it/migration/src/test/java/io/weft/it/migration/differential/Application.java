package io.weft.it.migration.differential;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * One run of a scenario: its connection, shorthand for JMS calls, and what it has observed. Only
 * the scenario's thread may call.
 *
 * <p>Nothing here waits for silence. To show that no more messages come, a scenario sends {@link
 * #END} behind them and reads up to it.
 */
final class Application implements AutoCloseable {
  static final String END = "end";

  /** How long to wait for a message that must come. Only a failing scenario waits this long. */
  static final long TIMEOUT_MILLIS = Long.getLong("weft.differential.timeout", 20_000);

  /** Allows for a broker's clock, which counts whole milliseconds and may be read ahead of time. */
  private static final long CLOCK_TOLERANCE_MILLIS = 20;

  /** What a scenario notes about each message. */
  interface View {
    String of(Message message) throws JMSException;
  }

  interface Action {
    void run() throws JMSException;
  }

  private final Broker broker;
  private final Path folder;
  private final List<String> observations = new ArrayList<>();
  private Connection connection;
  private Session session;

  Application(Broker broker, Path folder) throws JMSException {
    this.broker = broker;
    this.folder = folder;
    connect("");
  }

  private void connect(String options) throws JMSException {
    connection = broker.factory(options).createConnection();
    connection.setClientID("application");
    session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    connection.start();
  }

  /** Replaces the connection with one whose URL has these options. */
  void reconnect(String options) throws JMSException {
    connection.close();
    connect(options);
  }

  void restartBroker() throws Exception {
    connection.close();
    broker.stop();
    broker.start(folder);
    connect("");
  }

  /** The session that the shorthand uses, which acknowledges automatically. */
  Session session() {
    return session;
  }

  Session newSession(int mode) throws JMSException {
    return connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  Queue queue(String name) throws JMSException {
    return session.createQueue(name);
  }

  Topic topic(String name) throws JMSException {
    return session.createTopic(name);
  }

  /** A consumer in a session of its own, so that it is independent of the others. */
  MessageConsumer consumer(Destination from) throws JMSException {
    return newSession(Session.AUTO_ACKNOWLEDGE).createConsumer(from);
  }

  /**
   * A consumer that always asks for more. A scenario needs one to show that a rival gets nothing,
   * since a consumer that is not in {@code receive} may fetch nothing in any case.
   */
  RecordingListener listen(Destination from) throws JMSException {
    return listen(from, Views::body);
  }

  RecordingListener listen(Destination from, View view) throws JMSException {
    RecordingListener listener = new RecordingListener(view);
    consumer(from).setMessageListener(listener);
    return listener;
  }

  /** Sends in one transaction, so that the messages reach the consumers together. */
  void sendTogether(Destination to, String... bodies) throws JMSException {
    try (Session transacted = newSession(Session.SESSION_TRANSACTED)) {
      send(transacted, to, Map.of(), bodies);
      transacted.commit();
    }
  }

  void send(Destination to, String... bodies) throws JMSException {
    send(to, Map.of(), bodies);
  }

  void send(Destination to, Map<String, ?> properties, String... bodies) throws JMSException {
    send(session, to, properties, bodies);
  }

  void send(Session in, Destination to, Map<String, ?> properties, String... bodies)
      throws JMSException {
    try (MessageProducer producer = in.createProducer(to)) {
      for (String body : bodies) {
        Message message = in.createTextMessage(body);
        for (Map.Entry<String, ?> property : properties.entrySet()) {
          message.setObjectProperty(property.getKey(), property.getValue());
        }
        producer.send(message);
      }
    }
  }

  void sendFromAnotherConnection(Destination to, String... bodies) throws JMSException {
    try (Connection other = broker.factory("").createConnection()) {
      send(other.createSession(false, Session.AUTO_ACKNOWLEDGE), to, Map.of(), bodies);
    }
  }

  Message receive(MessageConsumer consumer) throws JMSException, TimeoutException {
    Message message = consumer.receive(TIMEOUT_MILLIS);
    if (message == null) {
      throw new TimeoutException("no message came");
    }
    return message;
  }

  List<String> take(MessageConsumer consumer, int count) throws JMSException, TimeoutException {
    return take(consumer, count, Views::body);
  }

  List<String> take(MessageConsumer consumer, int count, View view)
      throws JMSException, TimeoutException {
    List<String> seen = new ArrayList<>();
    while (seen.size() < count) {
      seen.add(view.of(receiveAfter(seen, consumer)));
    }
    return seen;
  }

  List<String> untilEnd(MessageConsumer consumer) throws JMSException, TimeoutException {
    return untilEnd(consumer, 1, Views::body);
  }

  /** Reads up to several ends: a consumer of several destinations gets one from each. */
  List<String> untilEnd(MessageConsumer consumer, int ends, View view)
      throws JMSException, TimeoutException {
    List<String> seen = new ArrayList<>();
    int left = ends;
    while (left > 0) {
      Message message = receiveAfter(seen, consumer);
      if (Views.body(message).equals(END)) {
        left--;
      } else {
        seen.add(view.of(message));
      }
    }
    return seen;
  }

  private Message receiveAfter(List<String> seen, MessageConsumer consumer)
      throws JMSException, TimeoutException {
    try {
      return receive(consumer);
    } catch (TimeoutException e) {
      throw new TimeoutException("no message came after " + seen);
    }
  }

  /** Takes all that is in a queue which has no other consumer. */
  List<String> drain(String queue) throws JMSException, TimeoutException {
    return drain(queue, Views::body);
  }

  List<String> drain(String queue, View view) throws JMSException, TimeoutException {
    try (MessageConsumer consumer = consumer(queue(queue))) {
      send(queue(queue), END);
      return untilEnd(consumer, 1, view);
    }
  }

  List<String> browse(String queue) throws JMSException {
    List<String> seen = new ArrayList<>();
    try (QueueBrowser browser = session.createBrowser(queue(queue))) {
      Enumeration<?> messages = browser.getEnumeration();
      while (messages.hasMoreElements()) {
        seen.add(Views.body((Message) messages.nextElement()));
      }
    }
    return seen;
  }

  void observe(String label, Object value) {
    observations.add(label + ": " + value);
  }

  /** For messages whose order no broker promises, such as those of different queues. */
  void observeSorted(String label, List<String> values) {
    observe(label, values.stream().sorted().toList());
  }

  /** Notes whether an action is refused. The class of the exception is each provider's choice. */
  void observeOutcome(String label, Action action) {
    try {
      action.run();
      observe(label, "accepted");
    } catch (JMSException | IllegalArgumentException refused) {
      observe(label, "refused");
    }
  }

  /** Notes whether enough time has passed since {@code startNanos}. A slow machine only adds. */
  void observeAtLeast(String label, long millis, long startNanos) {
    long passed = (System.nanoTime() - startNanos) / 1_000_000;
    boolean isEnough = passed + CLOCK_TOLERANCE_MILLIS >= millis;
    observe(label, isEnough ? "at least " + millis + " ms" : "only " + passed + " ms");
  }

  List<String> observations() {
    return List.copyOf(observations);
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }
}

package io.weft.it.jms;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.Parameter;

/** Gives each test a node, a started connection and a session, and closes all that it opens. */
abstract class JmsFixture {
  static final Queue QUEUE = TestNode.queue("orders");
  static final Topic TOPIC = TestNode.topic("prices");
  static final Queue DLQ = TestNode.queue("DLQ");
  static final Queue EXPIRY_QUEUE = TestNode.queue("ExpiryQueue");
  static final int PRE_ACKNOWLEDGE = 100;
  static final int INDIVIDUAL_ACKNOWLEDGE = 101;
  private static final Pattern MEMORY_LIMIT = Pattern.compile("(?<=memoryLimit=)\\d+");

  /** A listener's body, which may throw. */
  interface Handler {
    void handle(Message message) throws Exception;
  }

  @Parameter String scheme;

  TestNode node;
  WeftConnectionFactory factory;
  Connection connection;

  /** Acknowledges automatically. */
  Session session;

  /** Anonymous, and in a session of its own, so that {@link #session} may have listeners. */
  MessageProducer sender;

  private Session senderSession;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<Throwable> listenerFailures = new CopyOnWriteArrayList<>();

  static List<Destination> destinations() {
    return List.of(QUEUE, TOPIC);
  }

  @BeforeEach
  void open(TestInfo test) throws Exception {
    NodeWith settings = test.getTestMethod().orElseThrow().getAnnotation(NodeWith.class);
    node =
        closing(
            TestNode.start(
                scheme, settings == null ? new String[0] : forEachPartition(settings.value())));
    factory = node.factory(options());
    connection = closing(factory.createConnection());
    connection.start();
    session = connection.createSession();
    senderSession = connection.createSession();
    sender = senderSession.createProducer(null);
  }

  /** A node divides its memoryLimit, and a test's is meant for the partition of its destination. */
  private static String[] forEachPartition(String[] settings) {
    return Stream.of(settings)
        .map(
            setting ->
                MEMORY_LIMIT
                    .matcher(setting)
                    .replaceAll(size -> "" + Long.parseLong(size.group()) * TestNode.PARTITIONS))
        .toArray(String[]::new);
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    assertThat(listenerFailures).isEmpty();
  }

  /** The options of connections that name none of their own. */
  String[] options() {
    return new String[0];
  }

  /** Closes this after the test, before all that was opened earlier. */
  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Another started connection. */
  final Connection connect(String... options) throws JMSException {
    Connection another =
        closing(node.factory(options.length == 0 ? options() : options).createConnection());
    another.start();
    return another;
  }

  /** A session on a connection of its own. */
  final Session elsewhere(String... options) throws JMSException {
    return connect(options).createSession();
  }

  /** A text message with properties, given as names and values in turn. */
  final TextMessage message(String text, Object... properties) throws JMSException {
    TextMessage message = senderSession.createTextMessage(text);
    for (int i = 0; i < properties.length; i += 2) {
      message.setObjectProperty((String) properties[i], properties[i + 1]);
    }
    return message;
  }

  /** Returns once the node has the messages. */
  final void send(Destination to, String... texts) throws JMSException {
    send(to, List.of(texts));
  }

  /** Only the last message is persistent, which spares a round trip for each of the others. */
  final void send(Destination to, List<String> texts) throws JMSException {
    for (int i = 0; i < texts.size(); i++) {
      int mode = i == texts.size() - 1 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      sender.send(to, message(texts.get(i)), mode, Message.DEFAULT_PRIORITY, 0);
    }
  }

  /** Takes all that waits in a queue. */
  final List<String> drain(Queue queue) throws JMSException {
    try (Session own = connection.createSession()) {
      return drain(own.createConsumer(queue));
    }
  }

  /** Takes all that waits for a consumer. */
  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
      texts.add(text(next));
    }
    return texts;
  }

  static Message receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static List<String> receive(MessageConsumer consumer, int count) throws JMSException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < count) {
      texts.add(text(receive(consumer)));
    }
    return texts;
  }

  /** The next messages, each as {@link #delivery} describes it. */
  static List<String> deliveries(MessageConsumer consumer, int count) throws JMSException {
    List<String> deliveries = new ArrayList<>();
    while (deliveries.size() < count) {
      deliveries.add(delivery(receive(consumer)));
    }
    return deliveries;
  }

  /** The text and the delivery count, as in {@code a#2}. Checks that JMSRedelivered agrees. */
  static String delivery(Message message) throws JMSException {
    int count = message.getIntProperty("JMSXDeliveryCount");
    assertThat(message.getJMSRedelivered())
        .as("redelivered, at count " + count)
        .isEqualTo(count > 1);
    return text(message) + "#" + count;
  }

  static String text(Message message) throws JMSException {
    return ((TextMessage) message).getText();
  }

  /** "0", "1" and so on. */
  static List<String> numbers(int count) {
    return numbers(count, 0);
  }

  /** The same, padded to a length. */
  static List<String> numbers(int count, int length) {
    return IntStream.range(0, count)
        .mapToObj(Integer::toString)
        .map(number -> number + ".".repeat(Math.max(0, length - number.length())))
        .toList();
  }

  /** A RuntimeException from the handler reaches the provider; anything else fails the test. */
  final MessageListener listener(Handler handler) {
    return message -> {
      try {
        handler.handle(message);
      } catch (RuntimeException e) {
        throw e;
      } catch (Exception | AssertionError e) {
        listenerFailures.add(e);
      }
    };
  }

  /** Treats the handler as {@link #listener} does; a failed send fails the test. */
  final CompletionListener onCompletion(Handler handler) {
    return new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        listener(handler).onMessage(message);
      }

      @Override
      public void onException(Message message, Exception exception) {
        listenerFailures.add(exception);
      }
    };
  }

  /** Sets a listener that collects texts. */
  final Inbox<String> listen(MessageConsumer consumer) throws JMSException {
    Inbox<String> texts = new Inbox<>();
    consumer.setMessageListener(listener(message -> texts.add(text(message))));
    return texts;
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMillis(PATIENCE_MILLIS));
  }

  static void awaitClockPast(long millis) {
    eventually().until(() -> System.currentTimeMillis() > millis);
  }

  static void assertEachThrows(Class<? extends Throwable> type, ThrowingCallable... calls) {
    for (int i = 0; i < calls.length; i++) {
      assertThat(catchThrowable(calls[i])).as("what call %d threw", i + 1).isInstanceOf(type);
    }
  }

  static void assertIllegalState(ThrowingCallable... calls) {
    assertEachThrows(jakarta.jms.IllegalStateException.class, calls);
  }
}

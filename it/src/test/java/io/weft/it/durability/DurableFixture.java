package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.it.Cable;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A node in this JVM that keeps its folder and port when it is restarted, and clients of it. */
abstract class DurableFixture {
  static final Queue QUEUE = queue("q");
  static final Topic TOPIC = topic("t");

  @TempDir Path folder;
  final BlockingQueue<JMSException> reported = new LinkedBlockingQueue<>();
  int port;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private String[] settings = {};
  private Node node;

  @BeforeEach
  void choosePort() throws IOException {
    port = KillableNode.freePort();
  }

  @AfterEach
  void closeAll() {
    opened.forEach(Quietly::close);
    stop();
  }

  <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  Path data() {
    return folder.resolve("data");
  }

  /** Starts the node with settings such as {@code diskLimit=1m}. */
  void start(String... chosen) throws IOException {
    settings = chosen;
    node = startNode(data(), port, chosen);
  }

  static Node startNode(Path data, int port, String... settings) throws IOException {
    Settings parsed =
        ConnectionUrl.parse("vm://node?segmentSize=64k" + joined(settings)).settings();
    return Node.start(
        parsed.with(NodeSettings.DATA, data.toString()), new InetSocketAddress("127.0.0.1", port));
  }

  void stop() {
    Quietly.close(node);
  }

  void restart() throws IOException {
    stop();
    start(settings);
  }

  String url() {
    return "tcp://127.0.0.1:" + port;
  }

  Cable cable() throws IOException {
    return own(new Cable(port));
  }

  /** A factory that retries quickly, with further options such as {@code clientID=a}. */
  WeftConnectionFactory factory(String url, String... options) {
    return own(
        new WeftConnectionFactory(
            url
                + "?retryInterval=10&maxRetryInterval=50&receiveGrace="
                + PATIENCE_MILLIS
                + joined(options)));
  }

  private static String joined(String... options) {
    return Stream.of(options).map(option -> "&" + option).collect(Collectors.joining());
  }

  /** A started connection, whose exception listener adds to {@link #reported}. */
  Connection connect(ConnectionFactory factory) throws JMSException {
    Connection connection = own(factory.createConnection());
    connection.setExceptionListener(reported::add);
    connection.start();
    return connection;
  }

  Connection connect(String url, String... options) throws JMSException {
    return connect(factory(url, options));
  }

  /** An auto-acknowledging session on a new connection straight to the node. */
  Session session() throws JMSException {
    return connect(url()).createSession();
  }

  /** Sends persistent messages from a connection of their own. */
  void send(Destination to, String... texts) throws JMSException {
    try (Connection connection = connect(url())) {
      send(connection.createSession(), to, texts);
    }
  }

  static void send(Session session, Destination to, String... texts) throws JMSException {
    MessageProducer producer = session.createProducer(to);
    for (String text : texts) {
      producer.send(session.createTextMessage(text));
    }
  }

  static void sendWith(Session session, Destination to, String text, String property, String value)
      throws JMSException {
    Message message = session.createTextMessage(text);
    message.setStringProperty(property, value);
    session.createProducer(to).send(message);
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static Message next(JMSConsumer consumer) {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    return message;
  }

  static String text(Message message) throws JMSException {
    return message.getBody(String.class);
  }

  /**
   * Takes all that the node has now, with {@code *} after the texts that are flagged as
   * redelivered.
   */
  static List<String> drain(MessageConsumer consumer) throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Message message; (message = consumer.receiveNoWait()) != null; ) {
      texts.add(text(message) + (message.getJMSRedelivered() ? "*" : ""));
    }
    return texts;
  }

  /** Drains a queue from a new connection, which remembers no earlier acknowledgement. */
  List<String> drain(Queue queue) throws JMSException {
    try (Connection connection = connect(url())) {
      return drain(connection.createSession().createConsumer(queue));
    }
  }

  List<String> browse(Queue queue, String selector) throws JMSException {
    try (Connection connection = connect(url())) {
      List<String> texts = new ArrayList<>();
      Enumeration<?> messages =
          connection.createSession().createBrowser(queue, selector).getEnumeration();
      while (messages.hasMoreElements()) {
        texts.add(text((Message) messages.nextElement()));
      }
      return texts;
    }
  }

  interface Action {
    void run() throws Exception;
  }

  /** Starts an action on another thread, and returns once it waits. */
  static Background<Void> blocked(Action action) {
    return Background.blocked(
        () -> {
          action.run();
          return null;
        });
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMillis(PATIENCE_MILLIS));
  }

  /** Writes or replaces a policies file, and returns the setting that names it. */
  String policies(String text) throws IOException {
    Path file = folder.resolve("policies.conf");
    Files.move(
        Files.writeString(folder.resolve("draft"), text), file, StandardCopyOption.ATOMIC_MOVE);
    return "policies=" + file;
  }

  /** Runs the command against the node. */
  Weft.Outcome weft(String... arguments) {
    return new Weft().with("WEFT_URL", url()).run(arguments);
  }

  /** Takes the next message in a transaction, and rolls that back. */
  static void failNext(Session transacted, MessageConsumer consumer) throws JMSException {
    next(consumer);
    transacted.rollback();
  }

  /** Fills the data folder from an archive among the test resources. */
  void unpack(String archive) throws Exception {
    try (FileSystem zip =
        FileSystems.newFileSystem(
            Path.of(DurableFixture.class.getResource("/" + archive).toURI()))) {
      copyFiles(zip.getPath("/"), Files.createDirectory(data()));
    }
  }

  static void copyFiles(Path from, Path to) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(from)) {
      for (Path file : files) {
        Files.copy(file, to.resolve(file.getFileName().toString()));
      }
    }
  }
}

package io.weft.it.access;

import static io.weft.it.TestNode.queue;
import static io.weft.it.TestNode.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.protocol.BranchId;
import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Past each limit the refusal names its setting, and the connection goes on. */
class LimitsTest {
  @TempDir Path folder;
  private TestNode node;
  private Connection connection;
  private Session session;

  private void start(String setting) throws Exception {
    node = TestNode.start("tcp", setting);
    connection = node.factory().createConnection();
    connection.start();
    session = connection.createSession();
  }

  @AfterEach
  void stop() throws JMSException {
    connection.close();
    node.close();
  }

  private static void assertPast(String setting, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining(setting);
  }

  private void assertStillServes() throws JMSException {
    AccessFixture.send(session, queue("q"), "served");
    try (MessageConsumer consumer = session.createConsumer(queue("q"))) {
      assertThat(AccessFixture.next(consumer)).isEqualTo("served");
    }
  }

  @Test
  void connections() throws Exception {
    start("maxConnections=2");
    Connection second = node.factory().createConnection();

    assertPast("maxConnections", () -> node.factory().createConnection().createSession());

    second.close();
    node.factory().createConnection().close();
    assertStillServes();
  }

  @Test
  void sessions() throws Exception {
    start("maxSessions=2");
    Session second = connection.createSession();

    assertPast("maxSessions", connection::createSession);

    second.close();
    assertStillServes();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void consumers(int partitions) throws Exception {
    start("maxConsumers=2&partitions=" + partitions);
    MessageConsumer first = session.createConsumer(queue("a"));
    session.createConsumer(topic("b"));

    assertPast("maxConsumers", () -> session.createConsumer(queue("c")));

    first.close();
    session.createProducer(queue("d")).send(session.createMessage());
    QueueBrowser browser = session.createBrowser(queue("d"));
    assertThat(browser.getEnumeration().hasMoreElements()).isTrue();
    assertPast("maxConsumers", () -> session.createConsumer(queue("c")));

    browser.close();
    assertStillServes();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void destinationsOfEveryKind(int partitions) throws Exception {
    start("maxDestinations=3&partitions=" + partitions);
    AccessFixture.send(session, queue("q"), "served");
    session.createSharedDurableConsumer(topic("t"), "s");

    assertPast("maxDestinations", () -> AccessFixture.send(session, queue("more"), "no"));
    assertPast("maxDestinations", () -> session.createConsumer(topic("more")));
    assertPast("maxDestinations", session::createTemporaryQueue);
    assertPast("maxDestinations", () -> session.createSharedConsumer(topic("t"), "more"));

    assertStillServes();
  }

  @Test
  void wildcardsThatMatchEachOtherCountForMore() throws Exception {
    start("maxDestinations=300&ringSize=4096");

    assertPast(
        "maxDestinations",
        () -> {
          for (int hashes = 1; hashes < 290; hashes++) {
            session.createConsumer(topic("#.".repeat(hashes) + "#"));
          }
        });
  }

  @Test
  void names() throws Exception {
    start("maxNameLength=64");
    String tooLong = "n".repeat(65);

    assertPast("maxNameLength", () -> AccessFixture.send(session, queue(tooLong), "no"));
    assertPast("maxNameLength", () -> session.createSharedConsumer(topic("t"), tooLong));
    try (Connection other = node.factory().createConnection()) {
      assertPast("maxNameLength", () -> other.setClientID(tooLong));
    }

    assertThat(session.createConsumer(queue("n".repeat(64))).receiveNoWait()).isNull();
    assertThat(session.createTemporaryQueue()).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxSelectorLength=20000", "maxFrameSize=20000"})
  void selectorsAndFrames(String setting) throws Exception {
    start(setting);
    String selector = "colour = '" + "x".repeat(20_000) + "'";

    assertPast(
        setting.substring(0, setting.indexOf('=')),
        () -> session.createConsumer(queue("q"), selector));

    assertStillServes();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300_000})
  void properties(int bodyLength) throws Exception {
    start("maxPropertiesSize=4096");
    Message message = session.createTextMessage("b".repeat(bodyLength));
    message.setStringProperty("note", "x".repeat(4096));

    assertPast("maxPropertiesSize", () -> session.createProducer(queue("q")).send(message));

    assertStillServes();
  }

  @Test
  void transactions() throws Exception {
    start("maxTransactions=1");
    try (XAConnection xa = node.factory().createXAConnection()) {
      xa.createXASession().getXAResource().start(new BranchId(1, "01", ""), XAResource.TMNOFLAGS);
      XAResource second = xa.createXASession().getXAResource();

      assertThatThrownBy(() -> second.start(new BranchId(1, "02", ""), XAResource.TMNOFLAGS))
          .isInstanceOf(XAException.class)
          .hasMessageContaining("maxTransactions");
    }
  }

  @Test
  void aNameNeverBecomesAPathAndStaysOnOneLine() throws Exception {
    start("data=" + folder.resolve("a/b/data") + "&maxDestinations=2");
    String name = "../../escape\n\u001b[2J";

    AccessFixture.send(session, queue(name), "kept");
    session.createConsumer(topic(name));

    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.map(Path::toString)).noneMatch(path -> path.contains("escape"));
    }
    assertThat(queue(name).toString()).doesNotContain("\n", "\u001b");
    assertThat(AccessFixture.next(session.createConsumer(queue(name)))).isEqualTo("kept");
  }
}

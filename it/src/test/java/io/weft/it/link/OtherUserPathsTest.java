package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.wait.Deadline;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Direct paths for a {@link ForeignPathClient} that cannot open the node's files. */
@EnabledOnOs(OS.LINUX)
class OtherUserPathsTest extends ForeignProcesses {
  private static final Queue ORDERS = TestNode.queue("orders");

  /** Each destination is named after its producer and its consumer. "bare" lacks jnr-ffi. */
  @Test
  void steadyTrafficGoesDirectInEachMixUnlessAClientCannotLoadNativeCode() throws Exception {
    String address = "127.0.0.1:" + freePort();
    String url = "shm://" + address + "?connectTimeout=" + TestNode.PATIENCE_MILLIS;
    try (TestNode node =
            TestNode.start(
                "vm",
                "listen=" + address,
                "allowAnonymous=true",
                "shmFolder=" + files,
                "socketFolder=" + sockets);
        JMSContext embedded = node.factory().createContext();
        WeftConnectionFactory factory = new WeftConnectionFactory(url);
        JMSContext own = factory.createContext();
        RawPeer operator = new RawPeer(url)) {
      start(
          NOBODY,
          classPath,
          "relay",
          url,
          "own-nobody:nobody-container",
          "vm-nobody:nobody-own",
          "own-nobody2:nobody-bare",
          "vm-nobody2:nobody-own-topic");
      start(container(hiding(files)), classPath, "relay", url, "nobody-container:container-vm");
      start(List.of(), withoutJnr, "relay", url, "nobody-bare:bare-own");
      List<Trip> trips =
          List.of(
              new Trip(own, "own-nobody", embedded, "container-vm"),
              new Trip(embedded, "vm-nobody", own, "nobody-own"),
              new Trip(own, "own-nobody2", own, "bare-own"),
              new Trip(embedded, "vm-nobody2", own, "nobody-own-topic"));

      Map<String, NodeSnapshot.Paths> paths;
      Deadline deadline = Deadline.afterMillis(TestNode.PATIENCE_MILLIS);
      do {
        for (int i = 0; i < 50; i++) {
          trips.forEach(trip -> trip.make(1));
        }
        paths = pathsOf(operator);
        assertThat(deadline.hasPassed()).as("%s, after: %s", paths, output()).isFalse();
      } while (!paths.get("nobody-bare").whyNone().contains("needs jnr-ffi")
          || paths.values().stream()
                  .filter(each -> each.open() == 1 && each.messages() > 100)
                  .count()
              < paths.size() - 1);

      assertThat(paths).hasSize(10);
      assertThat(paths.get("nobody-bare").messages()).isZero();
    }
  }

  @Test
  void pathsThatComeAndGoKeepTheOrderAndLeaveNothingOpen() throws Exception {
    try (TestNode node = startNodeThatGrants("AT_RANDOM");
        JMSContext context = node.factory().createContext();
        RawPeer operator = new RawPeer(node.url())) {
      start(NOBODY, classPath, "relay", node.url(), "there:back");
      Trip trip = new Trip(context, "there", context, "back");
      trip.make(1);
      int before = ForeignPathClient.descriptors();

      for (Deadline end = Deadline.afterMillis(2500); !end.hasPassed(); ) {
        trip.make(20);
      }

      assertThat(pathsOf(operator).values()).hasSize(2).allMatch(each -> each.messages() > 0);
      context.createProducer().send(trip.first, ForeignPathClient.STOP);
      trip.consumer.close();
      // From Java 24 on, the JVM itself warns when native code is loaded without a flag.
      assertThat(outcome().replaceFirst("(?s)WARNING: A restricted method.*?access is enabled", ""))
          .doesNotContain("WARNING");
      await().atMost(PATIENCE).until(() -> nodesMappings("path") == 0);
      await()
          .atMost(PATIENCE)
          .until(
              ForeignPathClient::descriptors,
              count -> count <= before + ForeignPathClient.SPARE_DESCRIPTORS);
    }
  }

  @Test
  void aConsumerThatDamagesAndAbandonsItsMemoryHarmsOnlyItself() throws Exception {
    try (TestNode node = startNodeWithUsers();
        JMSContext context = node.factory().createContext("app", TestUsers.password("app"))) {
      JMSProducer producer = context.createProducer().send(ORDERS, "opens the route");
      try (JMSConsumer first = context.createConsumer(ORDERS)) {
        assertThat(first.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      }

      awaitDamage(node, "consumer");
      for (int i = 0; i < 100; i++) {
        producer.send(ORDERS, "order " + i);
      }
      abandon();

      try (JMSConsumer next = context.createConsumer(ORDERS)) {
        for (int i = 0; i < 100; i++) {
          assertThat(next.receiveBody(String.class, TestNode.PATIENCE_MILLIS))
              .isEqualTo("order " + i);
        }
      }
      await().atMost(PATIENCE).until(() -> nodesMappings("") == 0);
    }
  }

  @Test
  void aProducerThatDamagesAndAbandonsItsMemoryHarmsOnlyItself() throws Exception {
    try (TestNode node = startNodeWithUsers();
        JMSContext consuming = node.factory().createContext("app", TestUsers.password("app"));
        JMSContext sending = node.factory().createContext("app", TestUsers.password("app"))) {
      BlockingQueue<Message> received = new LinkedBlockingQueue<>();
      consuming.createConsumer(ORDERS).setMessageListener(received::add);

      awaitDamage(node, "producer");
      sending.createProducer().send(ORDERS, "beside it");
      abandon();
      sending.createProducer().send(ORDERS, "after it");

      for (String text : List.of("beside it", "after it")) {
        Message next = received.poll(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        assertThat(next.getBody(String.class)).isEqualTo(text);
      }
      await().atMost(PATIENCE).until(() -> nodesMappings("") == 0);
    }
  }

  /** Texts that go to one queue and come back from another. */
  private static final class Trip {
    private final JMSProducer producer;
    private final Queue first;
    private final JMSConsumer consumer;
    private int made;

    Trip(JMSContext sender, String first, JMSContext receiver, String last) {
      producer = sender.createProducer();
      this.first = TestNode.queue(first);
      consumer = receiver.createConsumer(ForeignPathClient.named(receiver, last));
    }

    void make(int count) {
      for (int i = 0; i < count; i++) {
        producer.send(first, "text " + (made + i));
      }
      for (int i = 0; i < count; i++) {
        assertThat(consumer.receiveBody(String.class, TestNode.PATIENCE_MILLIS))
            .isEqualTo("text " + made++);
      }
    }
  }

  private void start(List<String> launcher, String classes, String... arguments)
      throws IOException {
    start(launcher, classes, ForeignPathClient.class, arguments);
  }

  private void awaitDamage(TestNode node, String role) throws IOException {
    start(NOBODY, classPath, role, urlOf(node, "app"), urlOf(node, "stranger"));
    await().atMost(PATIENCE).until(() -> !client.isAlive() || output().contains("damaged"));
    assertThat(client.isAlive()).as("%s", output()).isTrue();
  }

  private void abandon() throws Exception {
    client.getOutputStream().close();
    assertThat(outcome()).contains("damaged");
  }

  private TestNode startNodeWithUsers() throws IOException {
    return startNodeThatGrants(
        "AT_ONCE",
        TestUsers.write(
            folder,
            "role some consume news",
            TestUsers.user("app", "messaging"),
            TestUsers.user("stranger", "some")));
  }

  private TestNode startNodeThatGrants(String mode, String... settings) throws IOException {
    String usual = System.setProperty("weft.paths", mode);
    try {
      return startNode(settings);
    } finally {
      System.getProperties().compute("weft.paths", (name, given) -> usual);
    }
  }

  private static Map<String, NodeSnapshot.Paths> pathsOf(RawPeer operator) throws IOException {
    NodeSnapshot snapshot =
        ((Reply.Snapshot) operator.call(new Request.GetSnapshot(100))).snapshot();
    return snapshot.destinations().stream()
        .collect(Collectors.toMap(each -> each.address().name(), NodeSnapshot.Backlog::paths));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0)) {
      return socket.getLocalPort();
    }
  }
}

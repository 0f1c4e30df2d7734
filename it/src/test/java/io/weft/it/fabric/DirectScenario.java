package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.client.ClientException;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.wait.Deadline;
import io.weft.it.direct.NodeView;
import io.weft.it.jms.Background;
import io.weft.node.Node;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.locks.LockSupport;

/**
 * The three programs of {@link DirectWireTest}: a node with default settings, a producer, and the
 * consumers, who check every message. The producer marks each phase on the wire.
 */
final class DirectScenario {
  static final int SIZE = 4000;
  static final int STREAM = 600;
  static final int LONE = 40;
  static final int SUBSCRIBERS = 2;

  /** The producer prints this and then the name of each phase that went direct throughout. */
  static final String MEASURED = "Measured: ";

  static final String DONE = "The consumers have checked every message";

  private static final int PORT = 7650;
  private static final int FAREWELL_PORT = 7000;
  private static final String URL = "rdma://" + Guests.FIRST + ":" + PORT;

  /** The number of the message that ends a destination's stream. */
  private static final int END = -1;

  private static final long STREAM_PAUSE_NANOS = 3_000_000;
  private static final long LONE_PAUSE_NANOS = 30_000_000;

  private final Party party;
  private final NodeView node;
  private final String kind;
  private int sent;

  private DirectScenario(Party party, NodeView node, String kind) {
    this.party = party;
    this.node = node;
    this.kind = kind;
  }

  public static void main(String[] role) throws Exception {
    ClientGuest.exitOnFailure();
    if (role[0].equals("node")) {
      serve();
      return;
    }
    try (Socket farewell =
        await()
            .atMost(Duration.ofMillis(Party.PATIENCE_MILLIS))
            .dontCatchUncaughtExceptions()
            .ignoreExceptionsInstanceOf(IOException.class)
            .until(() -> new Socket(Guests.FIRST, FAREWELL_PORT), Socket::isConnected)) {
      if (role[0].equals("producer")) {
        produce();
      } else {
        consume();
      }
      farewell.getOutputStream().write(0);
    }
  }

  /** This guest is the wire's hub, so it stays until the others are done. */
  private static void serve() throws IOException {
    String url = "vm://wire?allowAnonymous=true&helloTimeout=" + Party.PATIENCE_MILLIS;
    Node running = Node.start(ConnectionUrl.parse(url).settings(), new InetSocketAddress(PORT));
    try (running;
        ServerSocket port = new ServerSocket(FAREWELL_PORT);
        Socket one = port.accept();
        Socket other = port.accept()) {
      assertThat(List.of(one.getInputStream().read(), other.getInputStream().read()))
          .containsOnly(0);
    }
  }

  private static void consume() throws Exception {
    List<Background<Integer>> consumers = new ArrayList<>();
    consumers.add(Background.start(() -> checkAll("queue")));
    for (int i = 0; i < SUBSCRIBERS; i++) {
      consumers.add(Background.start(() -> checkAll("topic")));
    }
    for (Background<Integer> consumer : consumers) {
      await().atMost(Duration.ofMinutes(10)).dontCatchUncaughtExceptions().until(consumer::isDone);
      assertThat(consumer.result()).isGreaterThan(STREAM + LONE);
    }
    System.out.println(DONE);
  }

  /** Checks only some of the bodies, since a consumer must be quick to get a path. */
  private static int checkAll(String kind) throws JMSException {
    try (Party party = new Party(URL)) {
      JMSConsumer consumer = party.consumer(kind);
      for (int expected = 0; ; expected++) {
        Message message = consumer.receive();
        int number = message.getIntProperty("number");
        if (number == END) {
          return expected;
        } else if (number != expected
            || message.getJMSRedelivered()
            || (number % 64 == 0
                && !Arrays.equals(message.getBody(byte[].class), Rig.bytes(number, SIZE)))) {
          throw new AssertionError(
              "Message " + number + " is not the whole, new message " + expected);
        }
      }
    }
  }

  private static void produce() throws Exception {
    try (Party party = new Party(URL);
        NodeView node = new NodeView(Party.patient(URL))) {
      await()
          .atMost(Duration.ofMillis(Party.PATIENCE_MILLIS))
          .dontCatchUncaughtExceptions()
          .ignoreException(NoSuchElementException.class)
          .until(
              () ->
                  node.row("queue").flow().consumers() == 1
                      && node.row("topic").flow().consumers() == SUBSCRIBERS);
      for (String kind : List.of("queue", "topic")) {
        DirectScenario scenario = new DirectScenario(party, node, kind);
        scenario.measure("stream", STREAM, STREAM_PAUSE_NANOS);
        scenario.measure("lone", LONE, LONE_PAUSE_NANOS);
        party.send(kind, END, 0, DeliveryMode.NON_PERSISTENT);
      }
    }
  }

  /**
   * Marks a phase in which every message goes direct. A guest can be kept from its processor for
   * longer than a producer waits for its consumers, which rightly ends the paths, so it tries
   * again.
   */
  private void measure(String what, int count, long pauseNanos) throws Exception {
    Deadline deadline = Deadline.afterMillis(4 * Party.PATIENCE_MILLIS);
    for (int attempt = 1; ; attempt++) {
      for (NodeSnapshot.Paths paths = paths(); paths.open() == 0; paths = paths()) {
        System.out.println("The " + kind + " is not direct: " + paths.whyNone());
        assertThat(deadline.hasPassed()).as("patience for direct paths has run out").isFalse();
        send(150, STREAM_PAUSE_NANOS);
      }
      send(5, LONE_PAUSE_NANOS);
      long before = countThroughNode();
      String phase = kind + "-" + what + "-" + attempt;
      Capture.mark(phase);
      send(count, pauseNanos);
      LockSupport.parkNanos(5 * LONE_PAUSE_NANOS);
      Capture.mark("between");
      if (paths().open() > 0 && countThroughNode() == before) {
        System.out.println(MEASURED + phase);
        return;
      }
    }
  }

  private NodeSnapshot.Paths paths() throws ClientException {
    return node.row(kind).paths();
  }

  private long countThroughNode() throws ClientException {
    NodeSnapshot.Backlog row = node.row(kind);
    return row.flow().in() - row.paths().messages();
  }

  private void send(int count, long pauseNanos) {
    for (int i = 0; i < count; i++) {
      party.send(kind, sent++, SIZE, DeliveryMode.NON_PERSISTENT);
      LockSupport.parkNanos(pauseNanos);
    }
  }
}

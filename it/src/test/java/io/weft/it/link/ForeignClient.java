package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.message.Address;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.transport.RingView;
import io.weft.core.wait.Deadline;
import io.weft.fallback.memfd.Memfd;
import io.weft.fallback.memfd.MemfdTicket;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * The programs that {@link OtherUserTest} runs as another user or in a container: a name, and URLs.
 */
final class ForeignClient {
  private static final Deadline PATIENCE = Deadline.afterMillis(TestNode.PATIENCE_MILLIS);

  private ForeignClient() {}

  public static void main(String[] arguments) throws Exception {
    try (Connection connection = new WeftConnectionFactory(arguments[1]).createConnection()) {
      connection.start();
      Session session = connection.createSession();
      MessageConsumer prices = session.createConsumer(session.createTopic("prices"));
      switch (arguments[0]) {
        case "talk" -> {}
        case "tamper" -> tamper(arguments[1]);
        case "outstay" -> outstay(arguments[2], prices);
        default -> throw new IllegalArgumentException(arguments[0]);
      }
      exchange(session, session.createTopic("prices"), prices);
      Destination orders = session.createQueue("orders");
      exchange(session, orders, session.createConsumer(orders));
      System.out.println("by " + ((WeftConnection) connection).getTransport());
      System.out.println("rings " + mappedRings());
      // It abandons its memory, as a crash would.
      Runtime.getRuntime().halt(0);
    }
  }

  /** The messages go several times round the link and the ring. */
  private static void exchange(Session session, Destination destination, MessageConsumer consumer)
      throws JMSException {
    MessageProducer producer = session.createProducer(destination);
    for (int i = 0; i < 100; i++) {
      String text = i + "x".repeat(10_000);
      producer.send(session.createTextMessage(text));
      assertThat(consumer.receive(TestNode.PATIENCE_MILLIS).getBody(String.class)).isEqualTo(text);
    }
  }

  private static long mappedRings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains(" r--s ") && line.contains("memfd:weft-ring"))
        .count();
  }

  private static byte[] subscribe(RawPeer peer, String topic) throws IOException {
    Reply reply = peer.call(new Request.Subscribe(0, new Address(Address.Kind.TOPIC, topic), 0, 0));
    return ((Reply.Subscribed) reply).descriptor();
  }

  /** Damages all that it can of two links of its own, and of the ring that it shares. */
  private static void tamper(String url) throws IOException {
    MemfdTicket.redeem(subscribe(new RawPeer(url), "prices"), 1, PATIENCE);
    for (boolean isIndexSound : new boolean[] {false, true}) {
      try (Socket socket = new Socket(URI.create(url).getHost(), URI.create(url).getPort())) {
        socket.setSoTimeout((int) TestNode.PATIENCE_MILLIS);
        ByteBuffer own = takeUpLink(socket);
        while (own.hasRemaining()) {
          own.put((byte) 0x7f);
        }
        if (isIndexSound) {
          own.putLong(0, 1000);
        }
        socket.getOutputStream().write(0);
        HelloBytes.awaitClose(socket);
      }
    }
    assertThat(assertAllSealed("weft-")).as("a ring, and both halves of two links").isEqualTo(5);
  }

  /** Tries to change each open memfd whose name starts so, and returns how many there are. */
  static int assertAllSealed(String prefix) throws IOException {
    int tried = 0;
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      if (descriptor.exists()
          && Files.readSymbolicLink(descriptor.toPath()).toString().contains("memfd:" + prefix)) {
        assertSealed(descriptor);
        tried++;
      }
    }
    return tried;
  }

  /** Keeps the descriptors open, and returns the client's half. */
  private static ByteBuffer takeUpLink(Socket socket) throws IOException {
    HelloBytes.greet(socket);
    socket.getOutputStream().write(HelloBytes.propose("shm+memfd"));
    byte[] offer = HelloBytes.readStep(socket);
    List<Memfd> halves =
        MemfdTicket.redeem(Arrays.copyOfRange(offer, 1, offer.length), 2, PATIENCE);
    ByteBuffer own = halves.get(0).mapToWrite().buffer();
    halves.get(0).addSeals();
    socket.getOutputStream().write(HelloBytes.CONFIRM);
    assertThat(HelloBytes.readStep(socket)).startsWith(5);
    return own;
  }

  private static void assertSealed(File descriptor) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(descriptor, "rw")) {
      assertThatThrownBy(() -> file.setLength(0)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> file.setLength(1 << 30)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> file.write(1)).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> file.getChannel().map(MapMode.READ_WRITE, 0, 8))
          .isInstanceOf(IOException.class);
    }
  }

  /** As a lesser user, keeps a ring mapped until the test has taken the right away. */
  private static void outstay(String url, MessageConsumer allowed) throws Exception {
    try (Connection lesser = new WeftConnectionFactory(url).createConnection()) {
      Session session = lesser.createSession();
      for (String topic : List.of("salaries", "#")) {
        assertThatThrownBy(() -> session.createConsumer(session.createTopic(topic)))
            .isInstanceOf(JMSSecurityException.class);
      }
      assertThat(mappedRings()).as("only the other user's").isOne();
    }
    try (RawPeer peer = new RawPeer(url);
        RingView kept = peer.link().view(subscribe(peer, "prices"))) {
      System.out.println("subscribed");

      assertThat(allowed.receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      assertThat(kept.head()).isZero();
      ByteBuffer start = ByteBuffer.allocate(1024);
      kept.read(0, start);
      assertThat(start.array()).containsOnly(0);
    }
  }
}

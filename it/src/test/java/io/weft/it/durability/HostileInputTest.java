package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.FrameReader;
import io.weft.core.protocol.Request;
import io.weft.core.wait.Quietly;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * One real node with a heap of 128 MiB, which ends at its first {@link OutOfMemoryError}, and one
 * well-behaved connection that has to last through all of the tests.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HostileInputTest {
  private static final int CROWD = 40;
  private static final int LARGE = 1 << 20;

  private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();
  private KillableNode node;
  private WeftConnectionFactory factory;
  private JMSContext context;
  private JMSConsumer consumer;
  private int maxMessageSize;

  /** A client that has logged in, and the bytes that it is still trying to send. */
  private record Flood(RawPeer peer, List<ByteBuffer> bytes) {
    boolean push() {
      try {
        for (ByteBuffer each : bytes) {
          if (each.hasRemaining()) {
            return peer.link().offer(each) > 0;
          }
        }
        return false;
      } catch (IOException closedByTheNode) {
        return false;
      }
    }
  }

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    List<String> flags = new ArrayList<>(KillableNode.QUICK_START);
    flags.add("-XX:+ExitOnOutOfMemoryError");
    node = new KillableNode(folder, flags);
    node.start();
    factory = new WeftConnectionFactory(node.url("tcp") + "?reconnectAttempts=0");
    context = factory.createContext();
    consumer = context.createConsumer(TestNode.queue("honest"));
    try (RawPeer peer = new RawPeer(node.url("tcp"))) {
      maxMessageSize = peer.maxMessageSize();
    }
  }

  @AfterEach
  void theNodeStillServes() {
    opened.forEach(Quietly::close);
    opened.clear();
    exchange(LARGE);
  }

  @AfterAll
  void stop() {
    Quietly.close(context);
    factory.close();
    node.close();
  }

  @Test
  void randomBytesAnHttpRequestAndAHugeHelloStepAreTurnedAway() throws IOException {
    byte[] greeting = greeting();
    List<byte[]> inputs = new ArrayList<>();
    inputs.add("GET / HTTP/1.1\r\nHost: weft\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
    for (int seed = 0; seed < CROWD; seed++) {
      inputs.add(random(seed, 10_000));
      inputs.add(after(greeting).putRaw(random(seed, 10_000), 0, 10_000).toArray());
      inputs.add(after(greeting).putInt(Integer.MAX_VALUE >> (seed % 16)).toArray());
    }
    for (byte[] input : inputs) {
      try (Socket socket = connect()) {
        socket.getOutputStream().write(input);
        assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(1000);
      } catch (SocketException reset) {
        assertThat(reset).hasMessageMatching(".*(reset|Broken pipe).*");
      }
    }
  }

  @Test
  void aThousandConnectionsThatNeverSpeakKeepNobodyOut() throws IOException {
    for (int i = 0; i < 1000; i++) {
      opened.add(connect());
    }
    exchange(LARGE);
    factory.createContext().close();
  }

  @Test
  void randomBytesAndLengthsPastTheLimitEndAConnectionAfterItsHello() throws IOException {
    byte[] frame = new Encoder(0).putInt(Integer.MAX_VALUE).toArray();
    for (byte[] input : List.of(random(1, 1000), frame, largeMessage(Integer.MAX_VALUE))) {
      RawPeer peer = logIn();
      peer.link().offer(ByteBuffer.wrap(input));
      assertThatThrownBy(() -> peer.call(new Request.Ping())).isInstanceOf(IOException.class);
    }
  }

  @Test
  void theLongestFramesNeverFinishedOnManyConnectionsHoldUpNobody() throws IOException {
    int length = maxMessageSize + FrameReader.OVERHEAD;
    flood(CROWD, new Encoder(0).putInt(length).toArray(), new byte[length - 1]);
    exchange(LARGE);
  }

  @Test
  void theLargestMessagesNeverFinishedOnManyConnectionsHoldUpNobody() throws IOException {
    flood(CROWD, largeMessage(maxMessageSize), new byte[maxMessageSize - 1]);
    exchange(LARGE);
  }

  @Test
  void theFirstByteOfALargeMessageOnEachOfManyConnectionsCostsLittle() throws IOException {
    flood(5 * CROWD, largeMessage(maxMessageSize), new byte[1]);
    exchange(LARGE);
  }

  @Test
  void callsWhoseAnswersAreNeverReadEndTheirConnections() throws IOException {
    Encoder calls = new Encoder(0);
    while (calls.size() < 2 * LARGE) {
      Request.CODEC.write(new Request.GetSnapshot(1), calls.putInt(14).putByte(0).putInt(1));
    }
    flood(4, new byte[0], calls.toArray());
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> node.log().contains("did not read the answers"));
  }

  @Test
  void honestSendersOfMoreThanTheHeapAtOnceTakeTurnsAndLoseNothing() throws Exception {
    int senders = 12;
    byte[] body = random(1, maxMessageSize - 1000);
    Topic topic = TestNode.topic("unheard");
    Callable<Boolean> send =
        () -> {
          try (JMSContext own = factory.createContext()) {
            // It returns once the node has confirmed the message.
            own.createProducer().send(topic, body);
          }
          return true;
        };
    ExecutorService threads = Executors.newFixedThreadPool(senders);
    opened.add(threads::shutdownNow);
    for (Future<Boolean> sent : threads.invokeAll(Collections.nCopies(senders, send))) {
      assertThat(sent.get()).isTrue();
    }
    exchange(body.length);
  }

  @Test
  void aMessageThatTheHeapCouldNotCarryIsRefusedByItsSender() {
    assertThatThrownBy(
            () -> context.createProducer().send(TestNode.queue("honest"), new byte[40 << 20]))
        .hasMessageContaining("maxMessageSize");
  }

  /** Sends on many connections until the node takes no more, while the honest one goes on. */
  private void flood(int connections, byte[] head, byte[] rest) throws IOException {
    List<Flood> floods = new ArrayList<>();
    for (int i = 0; i < connections; i++) {
      floods.add(new Flood(logIn(), List.of(ByteBuffer.wrap(head), ByteBuffer.wrap(rest))));
    }
    for (int quietRounds = 0; quietRounds < 20; ) {
      quietRounds = floods.stream().filter(Flood::push).count() > 0 ? 0 : quietRounds + 1;
      exchange(100);
    }
  }

  private void exchange(int size) {
    byte[] body = random(size, size);
    context.createProducer().send(TestNode.queue("honest"), body);
    byte[] received = consumer.receiveBody(byte[].class, TestNode.PATIENCE_MILLIS);
    assertThat(Arrays.equals(received, body))
        .as(() -> "it came back, after: " + node.log())
        .isTrue();
  }

  private RawPeer logIn() throws IOException {
    RawPeer peer = new RawPeer(node.url("tcp"));
    opened.add(peer);
    peer.call(new Request.Bind(0, new Address(Address.Kind.QUEUE, "hostile")));
    return peer;
  }

  /** A {@code LARGE_MESSAGE} frame, and the start of a {@code FRAGMENT} that has all of it. */
  private static byte[] largeMessage(int length) {
    List<FrameKind> kinds = List.of(FrameKind.values());
    Encoder out = new Encoder(0).putInt(14).putByte(kinds.indexOf(FrameKind.LARGE_MESSAGE));
    out.putInt(length).putInt(0).putInt(0).putByte(0);
    return out.putInt(length + 1).putByte(kinds.indexOf(FrameKind.FRAGMENT)).toArray();
  }

  /** A node answers any version with its own. */
  private byte[] greeting() throws IOException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write(new byte[] {'W', 'E', 'F', 'T', 0, 0, 0, 0});
      return socket.getInputStream().readNBytes(8);
    }
  }

  private static Encoder after(byte[] start) {
    return new Encoder(0).putRaw(start, 0, start.length);
  }

  private Socket connect() throws IOException {
    Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(node.url("tcp")).getPort());
    socket.setSoTimeout((int) TestNode.PATIENCE_MILLIS);
    return socket;
  }

  private static byte[] random(int seed, int size) {
    byte[] bytes = new byte[size];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }
}

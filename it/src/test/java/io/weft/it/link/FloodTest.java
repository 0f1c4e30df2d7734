package io.weft.it.link;

import static io.weft.it.TestCertificate.NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Quietly;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node with a small heap, in a process of its own, among connections that go nowhere. */
class FloodTest {
  private final List<Socket> flood = new ArrayList<>();
  private Process node;

  /** The node, whose settings are the argument. It ends with its input. */
  public static void main(String[] options) throws IOException {
    try (Node running = Node.start(Port.settings(options), new InetSocketAddress("127.0.0.1", 0))) {
      System.out.println(running.address().getPort());
      System.in.readAllBytes();
    }
  }

  @AfterEach
  void stop() throws InterruptedException {
    flood.forEach(Quietly::close);
    node.destroyForcibly().waitFor();
  }

  @Test
  void aTlsNodeServesAClientAmongSilentStalledAndRandomOnes(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    node =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                FloodTest.class.getName(),
                NODE.shown())
            .redirectError(log.toFile())
            .start();
    int port = Integer.parseInt(node.inputReader().readLine());
    Random random = new Random(1);
    byte[] clientHello = clientHello();
    Supplier<byte[]> noise =
        () -> {
          byte[] bytes = new byte[1 + random.nextInt(2000)];
          random.nextBytes(bytes);
          System.arraycopy(clientHello, 0, bytes, 0, Math.min(bytes.length, random.nextInt(12)));
          return bytes;
        };

    for (Supplier<byte[]> opening : List.of(() -> new byte[0], () -> clientHello, noise)) {
      for (int i = 0; i < 1000; i++) {
        flood.add(new Socket("127.0.0.1", port));
        flood.get(i).getOutputStream().write(opening.get());
      }
      String url = "tcp://127.0.0.1:" + port + "?connectTimeout=30000&" + NODE.trusted();
      try (JMSContext context = new WeftConnectionFactory(url).createContext()) {
        context.createProducer().send(TestNode.queue("q"), "served");
        assertThat(context.createConsumer(TestNode.queue("q")).receiveBody(String.class))
            .isEqualTo("served");
      }
      flood.forEach(Quietly::close);
      flood.clear();
    }
    assertThat(Files.readAllLines(log))
        .hasSizeLessThan(150)
        .noneMatch(line -> line.contains("SEVERE"));
  }

  private static byte[] clientHello() throws Exception {
    SSLEngine engine = NODE.context(NODE).createSSLEngine();
    engine.setUseClientMode(true);
    ByteBuffer record = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    engine.wrap(ByteBuffer.allocate(0), record);
    return Arrays.copyOf(record.array(), record.position());
  }
}

package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import java.io.BufferedReader;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client whose heap of 64 MiB is less than one message for each of its listeners. */
@Tag("patient")
class SmallHeapClientTest {
  static final int SIZE = 5_000_000;

  private Process process;

  @AfterEach
  void kill() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }

  @ParameterizedTest
  @CsvSource({
    "tcp,queue,60,listener",
    "tcp,topic,3,listener",
    "shm,topic,3,listener",
    "tcp,queue,60,loop",
    "shm,topic,3,loop"
  })
  void eachListenerIsCalledOnceForEachMessage(
      String scheme, String kind, int messages, String style, @TempDir Path data) throws Exception {
    try (TestNode node = TestNode.start(scheme, "data=" + data);
        JMSContext context = node.factory().createContext()) {
      process =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Xmx64m",
                  "-XX:+ExitOnOutOfMemoryError",
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  SmallHeapClient.class.getName(),
                  node.url(),
                  kind,
                  "60",
                  style)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      BufferedReader output = process.inputReader();
      assertThat(Background.start(output::readLine).result()).isEqualTo("ready");

      Destination to = kind.equals("topic") ? TestNode.topic("in") : TestNode.queue("in");
      context.createProducer().send(to, new byte[SIZE]);
      if (kind.equals("queue")) {
        // It can never be held, and must harm none of those around it.
        context.createProducer().send(to, new byte[48 << 20]);
      }
      for (int i = 1; i < messages; i++) {
        context.createProducer().send(to, new byte[SIZE]);
      }

      assertThat(Background.start(output::readLine).result())
          .isEqualTo("60 calls, 0 flaws, 0 reconnects");
    }
  }
}

package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.journal.Disk;
import io.weft.node.journal.FileDisk;
import io.weft.node.journal.JournalSummary;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeCommandTest {
  @TempDir Path data;

  /** A node, one of whose threads runs out of heap once standard input has ended. */
  static final class DyingThread {
    public static void main(String[] arguments) throws IOException {
      new Thread(() -> Main.main(arguments)).start();
      System.in.readAllBytes();
      throw new OutOfMemoryError("in a test");
    }
  }

  @Test
  void itDoesNotRunOnWithoutAThreadThatDiedOfAnError() throws Exception {
    try (WeftProcess node =
        WeftProcess.in(data, DyingThread.class, "node", "--in-memory", "--port", "0")) {
      assertThat(node.url()).isNotEmpty();

      node.process.getOutputStream().close();

      assertThat(node.status()).isEqualTo(1);
      assertThat(node.err()).contains("The thread main has died", "OutOfMemoryError: in a test");
    }
  }

  @Test
  void itServesFromItsFileUntilSigtermAndThenStopsCleanly() throws Exception {
    Path shm = Files.createDirectory(data.resolve("shm"));
    Path file = Files.writeString(data.resolve("weft.conf"), "data = node\nshmFolder = shm\n");
    try (WeftProcess node =
            WeftProcess.weft("node", "--config", "" + file, "--allow-anonymous", "--port", "0");
        JMSContext context =
            new WeftConnectionFactory(node.url() + "?reconnectAttempts=0").createContext()) {
      assertThat(node.url()).matches("weft://127\\.0\\.0\\.1:[1-9]\\d*");
      CompletableFuture<JMSException> told = new CompletableFuture<>();
      context.setExceptionListener(told::complete);
      context.createConsumer(context.createTopic("t"));
      Queue queue = context.createQueue("q");
      context.createProducer().send(queue, "hello").send(queue, "kept");
      assertThat(context.createConsumer(queue).receiveBody(String.class, 60_000))
          .isEqualTo("hello");
      assertThat(shm).isNotEmptyDirectory();

      // Unlike the process's own destroy, this leaves its streams alone.
      node.process.toHandle().destroy();

      assertThat(node.status()).isZero();
      assertThat(told.join()).hasMessageContaining("The node is shutting down");
      assertThat(shm).as("what closing the node removes").isEmptyDirectory();
      assertThat(node.out()).hasLineCount(1);
      assertThat(node.err()).contains("stopped cleanly");
    }
    try (Disk disk = FileDisk.open(data.resolve("node"))) {
      JournalSummary census = JournalSummary.take(disk);
      assertThat(census.hasTornTail()).isFalse();
      assertThat(census.entries()).isPositive();
    }
  }

  @Test
  void itLogsOneLineForAnEvent() throws Exception {
    try (WeftProcess node = WeftProcess.weft("node", "--in-memory", "--port", "0");
        Socket stranger = new Socket("127.0.0.1", URI.create(node.url()).getPort())) {
      stranger.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.UTF_8));

      await().atMost(WeftProcess.PATIENCE).until(() -> node.err().contains("WARNING"));

      assertThat(node.err().lines()).allMatch(line -> line.matches("[-\\d]+ [:.\\d]+ [A-Z]+ .+"));
    }
  }

  @Test
  void itsHelpHasAFlagForEverySetting() throws Exception {
    try (WeftProcess help = WeftProcess.weft("node", "--help")) {
      String text = help.success();

      assertThat(text).contains("--bind", "--port", "--max-message-size", "64MiB");
      for (Setting<?> setting : NodeSettings.ALL) {
        assertThat(text.replace("-", "")).containsIgnoringCase(setting.name());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "node --ring-size huge, --ring-size must be a size",
    "node --port 70000, --port must be from 0 to 65535",
    "node --port, --port",
    "node --colour, --colour",
    "nod, nod",
    "demo --url vm, --url must be one of",
    "demo --messages 0, --messages must be at least 1"
  })
  void aWrongCallIsToldInOneLineWithStatus2(String arguments, String complaint) throws Exception {
    try (WeftProcess run = WeftProcess.weft(arguments.split(" "))) {
      assertThat(run.status()).isEqualTo(2);
      assertThat(run.err()).hasLineCount(1).contains(complaint, "--help");
      assertThat(run.out()).isEmpty();
    }
  }

  @Test
  void aPortInUseIsToldInOneLineWithStatus1() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        WeftProcess node =
            WeftProcess.weft("node", "--in-memory", "--port", "" + taken.getLocalPort())) {
      assertThat(node.status()).isEqualTo(1);
      assertThat(node.err()).hasLineCount(1).contains("" + taken.getLocalPort());
      assertThat(node.out()).isEmpty();
    }
  }

  @Test
  void itRefusesToListenBeyondLoopbackUnlessAllowed() throws Exception {
    try (WeftProcess node =
        WeftProcess.weft("node", "--in-memory", "--bind", "0.0.0.0", "--port", "0")) {
      assertThat(node.status()).isEqualTo(1);
      assertThat(node.err()).hasLineCount(1).containsIgnoringCase("anonymous");
    }
  }
}

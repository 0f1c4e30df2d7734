package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.cli.demo.NumberedMessages;
import io.weft.cli.demo.Receiver;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoCommandTest {
  private static final String ENDLESS = "" + Integer.MAX_VALUE;

  @ParameterizedTest
  @CsvSource({"weft, shm, 1", "tcp://, tcp, 0"})
  void itPrintsTheTransportRateAndLatencyOfAQueueAndATopic(
      String url, String transport, String warmUp) throws Exception {
    try (WeftProcess demo =
        WeftProcess.weft("demo", "--url", url, "--messages", "500", "--warmup", warmUp)) {
      assertThat(demo.success())
          .containsSubsequence(
              "Queue to 1 consumer, over " + transport,
              "messages a second",
              "p99",
              "Topic to 3 subscribers, over " + transport,
              "messages a second",
              "p99",
              "Every message arrived");
    }
  }

  @Test
  void itsChildrenEndEvenIfItIsKilled() throws Exception {
    try (WeftProcess demo = WeftProcess.weft("demo", "--messages", ENDLESS)) {
      ProcessHandle receiver = awaitChild(demo, Receiver.class);
      ProcessHandle node = awaitChild(demo, Main.class);

      demo.process.destroyForcibly();

      await().atMost(WeftProcess.PATIENCE).until(() -> hasEnded(node) && hasEnded(receiver));
    }
  }

  @Test
  void itFailsIfAReceiverDoes() throws Exception {
    try (WeftProcess demo = WeftProcess.weft("demo", "--messages", ENDLESS)) {
      awaitChild(demo, Receiver.class).destroyForcibly();

      assertThat(demo.status()).isEqualTo(1);
      assertThat(demo.err()).contains("weft demo: The receiver failed").doesNotContain("\tat ");
      assertThat(demo.out()).doesNotContain("Every message arrived");
    }
  }

  @Test
  void aMessageThatIsOutOfPlaceDamagedOrOfAnotherShapeIsNoticed() throws Exception {
    try (Connection connection = new WeftConnectionFactory("vm://numbered").createConnection()) {
      Session session = connection.createSession();
      NumberedMessages numbered = new NumberedMessages();
      BytesMessage seventh = numbered.make(session, 7);
      seventh.reset();
      byte[] body = seventh.getBody(byte[].class);
      body[NumberedMessages.SIZE - 1]++;
      BytesMessage damaged = session.createBytesMessage();
      damaged.writeBytes(body);
      damaged.reset();

      assertThatThrownBy(() -> numbered.check(seventh, 6)).hasMessageContaining("in place of 6");
      assertThatThrownBy(() -> numbered.check(damaged, 7)).hasMessageContaining("damaged");
      assertThatThrownBy(() -> numbered.check(session.createMessage(), 7))
          .hasMessageContaining("not a body");
    }
  }

  /** The receivers and the node are told apart by the class that they run. */
  private static ProcessHandle awaitChild(WeftProcess demo, Class<?> main) {
    return await()
        .atMost(WeftProcess.PATIENCE)
        .until(
            () -> demo.process.children().filter(child -> runs(child, main)).findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  private static boolean runs(ProcessHandle child, Class<?> main) {
    return child.info().commandLine().orElse("").contains(main.getName());
  }

  /** An orphan that nobody has reaped counts as alive, but no longer has a command. */
  private static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || process.info().command().isEmpty();
  }
}

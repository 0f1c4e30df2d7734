package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a process of its own can show: its death, its leftovers and its exit. */
class ClientProcessTest {
  private Process process;

  @AfterEach
  void kill() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void whatAKilledConsumerHadNotAcknowledgedGoesToAnother(String scheme) throws Exception {
    try (TestNode node = TestNode.start(scheme);
        JMSContext context = node.factory().createContext()) {
      for (String text : List.of("acknowledged", "a", "b")) {
        context.createProducer().send(JmsFixture.QUEUE, text);
      }
      assertThat(firstLineOf("hold", node.url("clientID=mortal"))).isEqualTo("holding");
      JMSConsumer heir = context.createConsumer(JmsFixture.QUEUE);
      assertThat(heir.receiveNoWait()).isNull();

      kill();

      assertThat(JmsFixture.delivery(heir.receive(TestNode.PATIENCE_MILLIS))).isEqualTo("a#2");
      assertThat(JmsFixture.delivery(heir.receive(TestNode.PATIENCE_MILLIS))).isEqualTo("b#2");
      assertThat(heir.receiveNoWait()).isNull();
      try (Connection successor = node.factory("clientID=mortal").createConnection()) {
        assertThat(successor.getClientID()).isEqualTo("mortal");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"vm", "tcp", "shm"})
  @EnabledOnOs(OS.LINUX)
  void closeLeavesNoThreadDescriptorOrMappingAndTheJvmExits(String scheme) throws Exception {
    assertThat(firstLineOf("leftovers", scheme)).isEqualTo("left []");

    assertThat(process.waitFor(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).isTrue();
    assertThat(process.exitValue()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void aMessageThatKillsItsConsumersJvmBecomesADeadLetter(String scheme) throws Exception {
    try (TestNode node = TestNode.start(scheme, "maxDeliveryAttempts=2");
        JMSContext context = node.factory().createContext()) {
      context.createProducer().send(JmsFixture.QUEUE, "poison");
      for (int i = 0; i < 2; i++) {
        assertThat(firstLineOf("die", node.url())).isEqualTo("dying");
        process.waitFor();
      }

      JMSConsumer dead = context.createConsumer(TestNode.queue("DLQ"));
      assertThat(dead.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).isEqualTo("poison");
    }
  }

  private String firstLineOf(String program, String argument) throws Exception {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ClientProcess.class.getName(),
                program,
                argument)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    return Background.start(process.inputReader()::readLine).result();
  }
}

package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import org.junit.jupiter.api.Test;

class StatCommandTest {
  @Test
  void itShowsEachSubscribersLagAndTheNodesMetrics() throws Exception {
    try (Run node =
            Run.weft(
                "node", "--port", "0", "--ring-size", "4096", "--topic-policies", "other.#=drop");
        JMSContext context =
            new WeftConnectionFactory(node.url() + "?clientID=screen").createContext()) {
      Topic topic = context.createTopic("prices\n");
      context.createConsumer(topic);
      for (int i = 0; i < 20; i++) {
        context.createProducer().send(topic, "x".repeat(1000));
      }

      try (Run stat = Run.weft("stat", "--url", node.url())) {
        assertThat(stat.success())
            .containsPattern(
                "(?m)^ +1 +20 +2\\d{4} +\\d+ +[12]\\d{4}  shm +\"prices\\\\u000a\" for \"screen\"$")
            .containsPattern("(?m)^spilled_bytes +[12]\\d{4}$");
      }
    }
  }

  @Test
  void aWrongPolicyIsRefusedWithTheRightForm() throws Exception {
    try (Run node = Run.weft("node", "--port", "0", "--topic-policies", "prices=dorp")) {
      assertThat(node.status()).isNotZero();
      assertThat(node.err()).contains("spill, drop or block", "prices=dorp");
    }
  }
}

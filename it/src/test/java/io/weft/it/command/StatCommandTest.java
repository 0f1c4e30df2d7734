package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.cli.WeftProcess;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatCommandTest {
  @Test
  void itShowsEachSubscribersLagAndTheNodesMetrics() throws Exception {
    try (WeftProcess node =
            WeftProcess.weft(
                "node",
                "--in-memory",
                "--port",
                "0",
                "--ring-size",
                "4096",
                "--topic-policies",
                "other.#=drop");
        JMSContext context =
            new WeftConnectionFactory(node.url() + "?clientID=screen").createContext()) {
      Topic topic = context.createTopic("prices\n");
      context.createConsumer(topic);
      for (int i = 0; i < 20; i++) {
        context.createProducer().send(topic, "x".repeat(1000));
      }

      try (WeftProcess stat = WeftProcess.weft("stat", "--url", node.url())) {
        assertThat(stat.success())
            .containsPattern(
                "(?m)^ +1 +20 +2\\d\\.\\d KiB +[\\d.]+ m?s +[12]\\d\\.\\d KiB  shm +\"prices\\\\u000a\" for \"screen\"$")
            .containsPattern("(?m)^spilled_bytes +[12]\\d\\.\\d KiB$");
        assertThat(stat.err()).doesNotContain("INFO");
        assertThat(node.err()).contains("INFO");
      }
    }
  }

  @Test
  void itShowsDestinationsAndConnectionsAndWhatItHasCut() throws Exception {
    try (TestNode node = TestNode.start("tcp", "partitions=1");
        JMSContext context = node.factory("clientID=shop").createContext()) {
      context
          .createProducer()
          .send(TestNode.queue("a\u001b"), "1")
          .send(TestNode.queue("a\u001b"), "2")
          .send(TestNode.queue("b"), "3");

      assertThat(new Weft().run("stat", "--url", node.url(), "--rows", "1").success())
          .containsPattern(
              "(?m)^ +2 +\\d+ B +[\\d.]+ m?s +0 +2 +0  queue +\"a\\\\u001b\"\n... and 1 more$")
          .containsPattern("(?m)^ +1  tcp +no +127.0.0.1:\\d+ for \"shop\"$");
      assertThat(new Weft().run("stat", "--url", node.url(), "--json").success())
          .hasLineCount(1)
          .contains(
              "{\"kind\":\"queue\",\"name\":\"b\",\"subscription\":\"\",\"clientId\":\"\",\"depth\":1,",
              "\"accepting\":1");
      assertThat(new Weft().run("stat", "--rows", "5001").failure(2)).contains("5000");
    }
  }

  @Test
  void aUserIsToldWhatTheyMayNotSee(@TempDir Path folder) throws Exception {
    String users =
        TestUsers.write(
            folder,
            "role orders manage orders",
            TestUsers.user("clerk", "orders"),
            TestUsers.user("app", "messaging"));
    try (TestNode node = TestNode.start("tcp", users)) {
      Function<String, Weft.Outcome> stat =
          user ->
              new Weft()
                  .with("WEFT_PASSWORD", TestUsers.password(user))
                  .run("stat", "--url", node.url(), "--user", user);

      assertThat(stat.apply("clerk").success()).contains("need the right manage over #");
      assertThat(stat.apply("app").failure(1)).contains("manage", "\"app\"");
    }
  }

  @Test
  void aWrongPolicyIsRefusedWithTheRightForm() throws Exception {
    try (WeftProcess node =
        WeftProcess.weft("node", "--port", "0", "--topic-policies", "prices=dorp")) {
      assertThat(node.status()).isNotZero();
      assertThat(node.err()).contains("spill, drop or block", "prices=dorp");
    }
  }
}

package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.cli.Weft;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a command finds its node and logs in, and what a user may do with it. */
class LoginCommandsTest {
  @TempDir Path folder;
  private TestNode node;

  @BeforeEach
  void start() throws IOException {
    String users =
        TestUsers.write(
            folder,
            "role some manage queue:mine.#",
            "role some manage queue:DLQ",
            TestUsers.user("root", "admin"),
            TestUsers.user("app", "messaging"),
            TestUsers.user("ann", "some"));
    node = TestNode.start("tcp", users, "maxDeliveryAttempts=1");
  }

  @AfterEach
  void stop() {
    node.close();
  }

  private Weft as(String user) {
    return new Weft()
        .with("WEFT_URL", node.url())
        .with("WEFT_USER", user)
        .with("WEFT_PASSWORD", TestUsers.password(user));
  }

  private JMSContext rootContext() {
    return node.factory("clientID=c")
        .createContext("root", TestUsers.password("root"), JMSContext.SESSION_TRANSACTED);
  }

  @Test
  void thePasswordComesFromAVariableAFileOrAPromptAndFlagsCountFirst() throws Exception {
    Path file = Files.writeString(folder.resolve("pw"), TestUsers.password("root") + "\r\n");

    as("root").run("send", "q", "x").success();
    as("ann")
        .with("WEFT_URL", "not a URL")
        .run("xa", "list", "--url", node.url(), "--user", "root", "--password-file", "" + file)
        .success();
    as("root")
        .with("WEFT_PASSWORD", "")
        .typing(TestUsers.password("root"))
        .run("browse", "q")
        .success();
  }

  @Test
  void aLoginThatCannotWorkIsExplainedWithoutItsPassword() {
    assertThat(as("root").with("WEFT_PASSWORD", "").run("purge", "q").failure(2))
        .contains("WEFT_PASSWORD", "--password-file");
    assertThat(as("root").with("WEFT_PASSWORD", "hunter2").run("purge", "q").failure(1))
        .contains("password")
        .doesNotContain("hunter2");
    assertThat(as("root").with("WEFT_URL", "host?password=hunter2").run("purge", "q").failure(2))
        .contains("WEFT_URL is wrong")
        .doesNotContain("hunter2");
    as("root").run("purge", "q", "--password", "x").failure(2);
  }

  @Test
  void aCommandWhoseNodeGoesFailsInsteadOfReconnecting() {
    Weft patient = as("root").with("WEFT_URL", node.url("reconnectTimeout=3600000"));
    var waiting =
        CompletableFuture.supplyAsync(() -> patient.run("receive", "q", "--timeout", "1h"));
    await().atMost(Duration.ofMinutes(1)).until(() -> as("root").run("browse", "q").status() == 0);

    node.close();

    waiting.join().failure(1);
  }

  @ParameterizedTest
  @CsvSource({
    "app, purge q, manage, q",
    "app, delete q, manage, q",
    "ann, purge absent, manage, absent",
    "ann, move q mine.a, manage, q",
    "ann, move mine.a q, manage, q",
    "ann, move mine.a q?last-value-key=x, manage, q",
    "ann, move mine.a new --create, manage, new",
    "ann, move mine.a mine.new --create, create, mine.new",
    "ann, browse mine.a, consume, mine.a"
  })
  void aRefusalNamesTheUserTheRightAndTheQueue(
      String user, String call, String right, String queue) {
    as("root").run("send", "q", "x").success();
    as("root").run("send", "mine.a", "y").success();

    assertThat(as(user).run(call.split(" ")).failure(1))
        .contains("user \"" + user + "\"", "right to " + right, "queue \"" + queue + "\"");

    assertThat(as("root").run("browse", "q").success()).isEqualTo("x\n");
    assertThat(as("ann").run("purge", "mine.a").success()).startsWith("Purged 1 ");
  }

  @Test
  void aMoveBackStopsAtAQueueThatTheUserDoesNotManage() {
    for (String queue : List.of("mine.a", "q")) {
      as("root").run("send", queue, queue).success();
      try (JMSContext failing = rootContext()) {
        failing.createConsumer(TestNode.queue(queue)).receive(TestNode.PATIENCE_MILLIS);
        failing.rollback();
      }
    }

    assertThat(as("ann").run("move", "DLQ").failure(1)).contains("Moved 1 ", "queue \"q\"", "ann");

    assertThat(as("root").run("browse", "DLQ").success()).isEqualTo("q\n");
  }

  @Test
  void aSubscriptionIsManagedByWhoeverManagesItsTopic() {
    try (JMSContext owner = rootContext()) {
      owner.createDurableConsumer(TestNode.topic("mine.news"), "s");
    }
    String[] delete = "delete s --subscription --client-id c".split(" ");

    assertThat(as("app").run("delete", "absent", "--subscription").failure(1))
        .contains("right to manage");
    assertThat(as("ann").run(delete).failure(1)).contains("right to manage", "topic \"mine.news\"");
    as("root").run(delete).success();
  }
}

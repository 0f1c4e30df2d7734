package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Shared memory for a {@link ForeignClient} that cannot open the node's files. */
@EnabledOnOs(OS.LINUX)
class OtherUserTest extends ForeignProcesses {
  @Test
  void anotherUserThatDamagesAndAbandonsItsMemoryHarmsOnlyThoseConnections() throws Exception {
    try (TestNode node = startNode();
        JMSContext bystander = node.factory().createContext()) {
      var prices = bystander.createConsumer(bystander.createTopic("prices"));

      start(NOBODY, classPath, "tamper", node.url());

      assertThat(outcome()).contains("by shm", "rings 1");
      for (int i = 0; i < 100; i++) {
        assertThat(prices.receiveBody(String.class, TestNode.PATIENCE_MILLIS)).startsWith(i + "x");
      }
      await().atMost(PATIENCE).until(() -> nodesMappings("") == 0);
    }
    assertThat(sockets).isEmptyDirectory();
  }

  @Test
  void aUserWithoutTheRightGetsNoRingAndOneWhoLosesItSeesNothingNew() throws Exception {
    String reader = TestUsers.user("reader", "some");
    String admin = TestUsers.user("admin", "admin");
    try (TestNode node =
            startNode(TestUsers.write(folder, "role some consume prices", reader, admin));
        JMSContext context = node.factory().createContext("admin", TestUsers.password("admin"))) {
      start(NOBODY, classPath, "outstay", urlOf(node, "admin"), urlOf(node, "reader"));
      await().atMost(PATIENCE).until(() -> !client.isAlive() || output().contains("subscribed"));
      assertThat(nodesMappings("ring")).as("%s", output()).isEqualTo(2);

      TestUsers.write(folder, "role some consume news", reader, admin);
      await().atMost(PATIENCE).until(() -> nodesMappings("ring") == 1);
      context.createProducer().send(context.createTopic("prices"), "secret");

      assertThat(outcome()).contains("by shm");
    }
  }

  @Test
  void aContainerThatSharesOnlyTheSocketsFolderGetsSharedMemoryAlsoUnderTls() throws Exception {
    Files.createDirectory(sockets);
    try (TestNode node = startNode(TestCertificate.NODE.shown())) {
      List<String> container =
          container(hiding(files), "mount --bind -o ro '%s' '%s'".formatted(sockets, sockets));

      start(container, classPath, "talk", node.url(TestCertificate.NODE.trusted()));

      assertThat(outcome()).contains("by shm", "rings 1");
    }
  }

  @Test
  void aContainerWithoutThatFolderFallsBackAndIsToldWhatToMount() throws Exception {
    Files.createDirectory(sockets);
    try (TestNode node = startNode()) {
      start(container(hiding(files), hiding(sockets)), classPath, "talk", node.url());

      assertThat(outcome()).contains("by tcp", "Mount its folder \"" + sockets);
      await().atMost(PATIENCE).until(() -> nodesMappings("") == 0);
    }
  }

  @Test
  void withoutJnrAnotherUserFallsBackAndIsToldWhy() throws Exception {
    try (TestNode node = startNode()) {
      start(NOBODY, withoutJnr, "talk", node.url());

      assertThat(outcome()).contains("by tcp", "runs as another user", "needs jnr-ffi");
    }
  }

  @Test
  void theNodesOwnUserNeedsNoNativeCodeAtEitherEnd() throws Exception {
    try (TestNode node = startNode()) {
      start(List.of(), withoutJnr, "talk", node.url());

      assertThat(outcome()).contains("by shm", "rings 0").doesNotContain("WARNING");
      assertThat(sockets).doesNotExist();
    }
  }

  private void start(List<String> launcher, String classes, String... arguments)
      throws IOException {
    start(launcher, classes, ForeignClient.class, arguments);
  }
}

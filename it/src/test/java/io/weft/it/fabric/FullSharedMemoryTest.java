package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs in a guest, where a test may mount a small tmpfs. */
@Tag("rdma")
class FullSharedMemoryTest {
  @TempDir Path folder;

  @Test
  void linksFallBackRingsArePushedAndThoseWhoHaveTheirMemoryGoOn() throws Exception {
    assumeTrue(
        run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "" + folder), "It may not mount");
    try (TestNode node = TestNode.start("weft", "shmFolder=" + folder, "ringSize=64k");
        Connection early = node.factory().createConnection();
        WeftConnectionFactory forced =
            new WeftConnectionFactory(node.url().replace("weft:", "shm:"))) {
      Path filler = folder.resolve("filler");
      assertThatThrownBy(() -> Files.write(filler, new byte[1 << 20]))
          .isInstanceOf(IOException.class);

      try (Connection late = node.factory().createConnection()) {
        assertThat(transportOf(early)).isEqualTo("shm");
        assertThat(transportOf(late)).isNotEqualTo("shm");
        assertTopicCarries(late, early);
      }
      assertThatThrownBy(forced::createConnection).hasMessageContaining("Free some space");

      Files.delete(filler);
      early.close();
      await()
          .atMost(Rig.PATIENCE)
          .ignoreExceptions()
          .untilAsserted(() -> forced.createConnection().close());
    } finally {
      assertThat(run("umount", "-l", "" + folder)).isTrue();
    }
  }

  /** The messages go more than once round the subscriber's link, and so touch each of its pages. */
  private static void assertTopicCarries(Connection from, Connection to) throws JMSException {
    Topic topic = TestNode.topic("prices");
    MessageConsumer subscriber = to.createSession().createConsumer(topic);
    to.start();
    Session session = from.createSession();
    String text = "x".repeat(30_000);
    for (int i = 0; i < 10; i++) {
      session.createProducer(topic).send(session.createTextMessage(text));
      assertThat(subscriber.receive(TestNode.PATIENCE_MILLIS).getBody(String.class))
          .isEqualTo(text);
    }
  }

  private static String transportOf(Connection connection) {
    return ((WeftConnection) connection).getTransport();
  }

  private static boolean run(String... command) throws Exception {
    return Guests.run(new ProcessBuilder(command)).status() == 0;
  }
}

package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.message.Address;
import io.weft.core.protocol.Request;
import io.weft.it.RawPeer;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class SharedMemoryGuardTest {
  @TempDir Path folder;

  @Test
  void aNodeClearsAwayADeadOnesFolderThoughNobodyUsesSharedMemory() throws IOException {
    Path dead = Files.createDirectory(folder.resolve("weft-1-1-0123456789abcdef"));
    Files.createFile(dead.resolve("lock"));
    Files.write(dead.resolve("ring"), new byte[8]);

    try (TestNode node = TestNode.start("tcp", "shmFolder=" + folder)) {
      assertThat(folder).as("at the start of " + node.url()).isEmptyDirectory();
    }
  }

  @Test
  void aUserMapsOnlyTheRingsThatItMayReadAndOnlyWhileItMay() throws Exception {
    String reader = TestUsers.user("reader", "some");
    String admin = TestUsers.user("admin", "admin");
    String users = TestUsers.write(folder, "role some consume prices", reader, admin);
    try (TestNode node = TestNode.start("shm", users, "shmFolder=" + folder);
        RawPeer other = new RawPeer(node.url("user=admin", "password=secret%20of%20admin"));
        JMSContext context = node.factory().createContext("reader", TestUsers.password("reader"))) {
      other.call(new Request.Subscribe(0, new Address(Address.Kind.TOPIC, "salaries"), 0, 0));

      for (String topic : List.of("salaries", "#")) {
        assertThatThrownBy(() -> context.createConsumer(context.createTopic(topic)))
            .isInstanceOf(JMSSecurityRuntimeException.class);
      }
      assertThat(clientMappings()).isZero();
      context.createConsumer(context.createTopic("prices"));
      await().atMost(Duration.ofMinutes(1)).until(() -> clientMappings() == 1);

      TestUsers.write(folder, "role some consume news", reader, admin);
      await()
          .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
          .until(() -> clientMappings() == 0);
    }
  }

  /** The node's own mappings are writable. */
  private long clientMappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains(" r--s ") && line.contains(folder.getFileName().toString()))
        .count();
  }
}

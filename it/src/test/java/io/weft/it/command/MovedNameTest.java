package io.weft.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.WeftProcess;
import io.weft.core.settings.Settings;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node's name moves to another address. It takes the 30 s for which a JVM keeps the old one. */
@Tag("waiting")
class MovedNameTest {
  private static final String HOSTS = "jdk.net.hosts.file";

  /** Runs in a JVM of its own, which has the default settings and the test's hosts file. */
  public static final class Application {
    private Application() {}

    public static void main(String[] arguments) throws Exception {
      Node old = Node.start(Settings.DEFAULTS, new InetSocketAddress("127.0.0.1", 0));
      int port = old.address().getPort();
      // The name is first looked up in the outage, like one that has long since left the cache.
      String url = "(tcp://127.0.0.1:%d,tcp://node.test:%d)".formatted(port, port);
      nameIs("127.0.0.1");
      try (Node moved = Node.start(Settings.DEFAULTS, new InetSocketAddress("127.0.0.2", port));
          JMSContext context = new WeftConnectionFactory(url).createContext()) {
        Queue queue = context.createQueue("q");
        old.close();
        System.out.println("from " + InetAddress.getByName("node.test").getHostAddress());
        nameIs(moved.address().getAddress().getHostAddress());

        context.createProducer().send(queue, "followed");
        System.out.println(context.createConsumer(queue).receiveBody(String.class, 60_000));
      }
    }

    private static void nameIs(String address) throws IOException {
      Files.writeString(Path.of(System.getProperty(HOSTS)), address + " node.test\n");
    }
  }

  @Test
  void reconnectingFollowsItWithDefaultSettings(@TempDir Path folder) throws Exception {
    List<String> flags = List.of("-D" + HOSTS + "=" + folder.resolve("hosts"));

    try (WeftProcess run =
        WeftProcess.java(flags, WeftProcess.TEST_CLASS_PATH, Application.class)) {
      assertThat(run.success().lines()).containsExactly("from 127.0.0.1", "followed");
    }
  }
}

package io.weft.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Settings;
import io.weft.examples.JndiExample;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One compiled class, for which only jndi.properties and the class path change. */
class SameProgramTest {
  @TempDir Path folder;

  @Test
  void theExampleRunsOnArtemisWithoutWeft() throws Exception {
    ActiveMQServer server =
        ActiveMQServers.newActiveMQServer(
            new ConfigurationImpl()
                .setPersistenceEnabled(false)
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .addAcceptorConfiguration("core", "tcp://127.0.0.1:0?protocols=CORE"));
    server.start();
    try {
      int port = server.getRemotingService().getAcceptor("core").getActualPort();
      useSample("artemis", "localhost:61616", port);
      Path provider = Program.homeOf(WeftConnectionFactory.class);

      assertThat(Program.run(JndiExample.class, folder, jar -> !jar.equals(provider)).lines())
          .containsExactly("sold one loom");
    } finally {
      server.stop();
    }
  }

  @Test
  void theExampleRunsOnWeftWithoutArtemis() throws Exception {
    try (Node node = Node.start(Settings.DEFAULTS, new InetSocketAddress("127.0.0.1", 0))) {
      useSample("weft", "localhost:7650", node.address().getPort());

      assertThat(
              Program.run(
                      JndiExample.class,
                      folder,
                      jar ->
                          !jar.getFileName().toString().matches("(artemis|activemq|qpid|netty).*"))
                  .lines())
          .containsExactly("sold one loom");
    }
  }

  private void useSample(String provider, String address, int port) throws IOException {
    String sample = Files.readString(Path.of("../../examples/jndi", provider, "jndi.properties"));
    assertThat(sample).contains(address);
    Files.writeString(
        folder.resolve("jndi.properties"), sample.replace(address, "127.0.0.1:" + port));
  }
}

package io.weft.it.javax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.weft.it.javax.app.OrderBean;
import io.weft.jms.WeftConnectionFactory;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.jms.JMSConsumer;
import javax.jms.JMSContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The adapter in a Java EE 8 server. */
@Tag("payara")
class PayaraTest {
  private static final Path FILES = Path.of(System.getProperty("weft.test.files"));

  @TempDir Path folder;

  @Test
  void aBeansReceiveAndSendCommitOrRollBackTogether() throws Exception {
    String address = "127.0.0.1:" + freePort();
    Path log = folder.resolve("payara.log");
    try (var node = new WeftConnectionFactory("vm://payara?listen=" + address);
        JMSContext context = node.createContext()) {
      context.createProducer().send(context.createQueue("orders"), "loom");
      JMSConsumer confirmations = context.createConsumer(context.createQueue("confirmations"));
      Process server = start("weft://" + address, log);
      try {
        assertThat(confirmations.receiveBody(String.class, 150_000))
            .as(() -> assertDoesNotThrow(() -> Files.readString(log)))
            .isEqualTo("loom at 2");
      } finally {
        server.destroyForcibly().waitFor();
      }
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private Process start(String url, Path log) throws IOException {
    Path before =
        Files.writeString(
            folder.resolve("preboot"),
            "set configs.config.server-config.network-config.network-listeners"
                + ".network-listener.http-listener.address=127.0.0.1\n");
    Path after =
        Files.write(
            folder.resolve("postboot"),
            List.of("deploy " + FILES.resolve("weft-ra-javax.rar"), "deploy " + application()));
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + folder,
            "-Dweft.url=" + url,
            "-jar",
            FILES.resolve("payara-micro.jar").toString(),
            "--nohazelcast",
            "--disablephonehome",
            "--port",
            "" + freePort(),
            "--prebootcommandfile",
            before.toString(),
            "--postbootcommandfile",
            after.toString())
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start();
  }

  private Path application() throws IOException {
    Path war = folder.resolve("shop.war");
    String bean = OrderBean.class.getName().replace('.', '/') + ".class";
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(war));
        InputStream in = OrderBean.class.getResourceAsStream("/" + bean)) {
      out.putNextEntry(new ZipEntry("WEB-INF/classes/" + bean));
      in.transferTo(out);
    }
    return war;
  }
}

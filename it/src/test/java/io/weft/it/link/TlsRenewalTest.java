package io.weft.it.link;

import static io.weft.it.TestCertificate.ANN;
import static io.weft.it.TestCertificate.EXPIRED;
import static io.weft.it.TestCertificate.NODE;
import static io.weft.it.TestCertificate.STRANGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.tls.Tls;
import io.weft.core.wait.Quietly;
import io.weft.it.TestCertificate;
import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Random;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keys and certificates that change under a running node or client. */
@Tag("waiting")
class TlsRenewalTest {
  private static final String ON = "sslEnabled=true";
  private static final Queue QUEUE = TestNode.queue("q");

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final HelloLog log = own(new HelloLog("io.weft.tls"));

  @TempDir Path folder;

  private <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  @AfterEach
  void close() {
    opened.forEach(Quietly::close);
  }

  private static void eventually(ThrowingRunnable check) {
    Awaitility.await()
        .pollInSameThread()
        .ignoreExceptions()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .untilAsserted(check);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  /** As Kubernetes updates a volume: a new folder, and then a link to it in place of the old. */
  private void project(TestCertificate certificate) throws Exception {
    Path version = Files.createTempDirectory(folder, "..version");
    Files.writeString(version.resolve("tls.key"), certificate.keyAsPem());
    Files.writeString(version.resolve("tls.crt"), certificate.certificateAsPem());
    Path link = Files.createSymbolicLink(folder.resolve("..next"), version.getFileName());
    Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path projected(String name) throws IOException {
    return Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
  }

  private static void shake(int port, TestCertificate expected) throws Exception {
    try (SSLSocket socket =
        (SSLSocket) ANN.context(expected).getSocketFactory().createSocket("127.0.0.1", port)) {
      socket.startHandshake();
    }
  }

  @Test
  void bothPortsTakeInASwappedLinkAndOpenConnectionsGoOn() throws Exception {
    project(NODE);
    String keys = "keyStorePath=" + projected("tls.key");
    String certificate = "certificatePath=" + projected("tls.crt");
    TestNode node = own(TestNode.start("tcp", ON, keys, certificate, "httpPort=0"));
    int https = URI.create(node.statusPage()).getPort();
    JMSContext open = own(node.factory(NODE.trusted(), "reconnectAttempts=0").createContext());
    shake(https, NODE);

    project(STRANGER);
    eventually(() -> shake(node.port(), STRANGER));
    shake(https, STRANGER);
    project(ANN);
    eventually(() -> shake(https, ANN));
    shake(node.port(), ANN);

    open.createProducer().send(QUEUE, "still here");
    assertThat(open.createConsumer(QUEUE).receiveBody(String.class, TestNode.PATIENCE_MILLIS))
        .isEqualTo("still here");
    assertThat(log.lines())
        .hasSize(2)
        .allSatisfy(line -> assertThat(line).contains("INFO", "tls.crt", "valid until"));
  }

  @Test
  void aKeyThatComesBeforeItsCertificateLeavesTheOldPairInUse() throws Exception {
    Path key = write("key", NODE.keyAsPem());
    Path certificate = write("certificate", NODE.certificateAsPem());
    Port port =
        own(
            Port.onLoopback(
                Port.settings(ON, "keyStorePath=" + key, "certificatePath=" + certificate)));

    write("key", STRANGER.keyAsPem());
    eventually(
        () -> {
          port.dial("tcp", NODE.trusted());
          assertThat(log.lines()).isNotEmpty();
        });
    port.dial("tcp", NODE.trusted());
    write("certificate", STRANGER.certificateAsPem());

    eventually(() -> port.dial("tcp", STRANGER.trusted()));
    assertThat(log.lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("WARNING", "keeps its former", "does not belong"),
            line -> assertThat(line).contains("INFO", "the changed keyStorePath"));
  }

  @Test
  void aNodeTrustsWhomItsNewStoreNamesAndResumesNoOthersSession() throws Exception {
    Path trust = write("trust", ANN.certificateAsPem());
    Port port =
        own(
            Port.onLoopback(
                Port.settings(NODE.shown(), "needClientAuth=true", "trustStorePath=" + trust)));
    port.dial("tcp", NODE.trusted(), ANN.shown());

    write("trust", STRANGER.certificateAsPem());

    eventually(() -> port.dial("tcp", NODE.trusted(), STRANGER.shown()));
    assertThatThrownBy(() -> port.dial("tcp", NODE.trusted(), ANN.shown()))
        .isInstanceOf(SSLException.class);
  }

  @Test
  void aClientKeepsItsLastUsableKeyThroughEveryKindOfDamage() throws Exception {
    Port port =
        own(Port.onLoopback(Port.settings(NODE.shown(), ANN.trusted(), "needClientAuth=true")));
    Path keys = Files.copy(ANN.file(), folder.resolve("keys"));
    String[] options = {
      NODE.trusted(), "keyStorePath=" + keys, "keyStorePassword=" + TestCertificate.PASSWORD
    };
    port.dial("tcp", options);
    String pem = STRANGER.keyAsPem() + STRANGER.certificateAsPem();
    byte[] store = Files.readAllBytes(STRANGER.file());

    for (ThrowingChange damage :
        new ThrowingChange[] {
          () -> Files.delete(keys),
          () -> write("keys", ""),
          () -> write("keys", pem.substring(0, pem.length() - 100)),
          () -> write("keys", STRANGER.keyAsPem()),
          () -> Files.write(keys, Arrays.copyOf(store, store.length / 2)),
          () -> Files.write(keys, Files.readAllBytes(EXPIRED.file()))
        }) {
      int before = log.lines().size();
      damage.make();

      port.dial("tcp", options);
      port.dial("tcp", options);
      assertThat(log.lines()).hasSize(before + 1);
    }
    assertThat(log.lines())
        .allSatisfy(line -> assertThat(line).contains("WARNING", "keeps its former", "" + keys))
        .noneMatch(line -> line.contains(TestCertificate.PASSWORD))
        .anyMatch(line -> line.contains("valid only from"));
  }

  private interface ThrowingChange {
    void make() throws Exception;
  }

  @Test
  void noStoreThatBreaksOffIsTakenForAWholeOne() throws Exception {
    Random random = new Random(1);
    Path keys = folder.resolve("keys");
    write("keys", NODE.certificateAsPem() + NODE.keyAsPem());
    for (byte[] whole : new byte[][] {Files.readAllBytes(keys), Files.readAllBytes(NODE.file())}) {
      for (int i = 0; i < 40; i++) {
        // A PEM file is whole without the end of its last line.
        int length = random.nextInt(whole.length - "PRIVATE KEY-----\n".length());
        Files.write(keys, Arrays.copyOf(whole, length));

        assertThatThrownBy(
                () ->
                    Tls.ofNode(
                        Port.settings(
                            ON,
                            "keyStorePath=" + keys,
                            "keyStorePassword=" + TestCertificate.PASSWORD)),
                "the first %d bytes",
                length)
            .isInstanceOf(IOException.class)
            .hasMessageContaining("cannot be used");
      }
    }
  }

  @Test
  void aRunningClientReconnectsWithItsNewTrustStore() throws Exception {
    Path trust = write("trust", NODE.certificateAsPem());
    int port = freePort();
    WeftConnectionFactory first = own(embedded("first", port, NODE));
    first.createConnection().close();
    String url = "tcp://127.0.0.1:%d?%s&trustStorePath=%s".formatted(port, ON, trust);
    JMSContext client = own(new WeftConnectionFactory(url).createContext());
    client.createProducer().send(TestNode.queue("before"), "sent");

    write("trust", STRANGER.certificateAsPem());
    first.close();
    JMSContext second = own(own(embedded("second", port, STRANGER)).createContext());

    eventually(() -> assertThat(log.lines()).isNotEmpty());
    eventually(() -> client.createProducer().send(QUEUE, "after"));
    assertThat(second.createConsumer(QUEUE).receiveBody(String.class, TestNode.PATIENCE_MILLIS))
        .isEqualTo("after");
  }

  private static WeftConnectionFactory embedded(String name, int port, TestCertificate shown) {
    return new WeftConnectionFactory(
        "vm://renewal-%s?listen=127.0.0.1:%d&%s".formatted(name, port, shown.shown()));
  }

  private static int freePort() throws IOException {
    try (Port probe = Port.onLoopback(Port.settings())) {
      return probe.handshakeListener.address().getPort();
    }
  }

  @Test
  void aClientTakesInAChangeOfTheJvmsTrustStore() throws Exception {
    Port port = own(Port.onLoopback(Port.settings(NODE.shown())));
    Path trust = Files.copy(STRANGER.file(), folder.resolve("trust"));
    // Has the JVM make its default context now, so that this test's store is not left in it.
    Tls.ofClient(Port.settings(ON));
    System.setProperty("javax.net.ssl.trustStore", trust.toString());
    System.setProperty("javax.net.ssl.trustStorePassword", TestCertificate.PASSWORD);
    try {
      assertThatThrownBy(() -> port.dial("tcp", ON)).isInstanceOf(SSLException.class);

      Files.copy(NODE.file(), trust, StandardCopyOption.REPLACE_EXISTING);

      assertThat(port.dial("tcp", ON).scheme()).isEqualTo("tcp");
    } finally {
      System.clearProperty("javax.net.ssl.trustStore");
      System.clearProperty("javax.net.ssl.trustStorePassword");
    }
  }
}

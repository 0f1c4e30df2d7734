package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.codec.Capabilities;
import io.weft.core.ring.Region;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Users;
import io.weft.node.hello.HandshakeListener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a node's port treats clients that are slow, mistaken or broken. */
class HandshakeListenerTest {
  private final HelloLog log = new HelloLog();
  private Port port;

  @TempDir Path folder;

  @BeforeEach
  void listen() throws IOException {
    port =
        Port.onLoopback(
            Settings.DEFAULTS
                .with(NodeSettings.SHM_FOLDER, folder.toString())
                .with(NodeSettings.HELLO_TIMEOUT, "600000"));
  }

  @AfterEach
  void close() {
    port.close();
    log.close();
  }

  static Stream<byte[]> garbageAfterTheGreeting() {
    return Stream.of(
        new byte[] {-1, -1, -1, 127},
        new byte[] {-1, -1, -1, -1},
        new byte[] {0, 0, 0, 0},
        HelloBytes.step(99, new byte[0]),
        HelloBytes.step(1, new byte[] {127}),
        HelloBytes.CONFIRM,
        HelloBytes.READY);
  }

  @ParameterizedTest
  @MethodSource("garbageAfterTheGreeting")
  void aMalformedStepClosesThatOneSocketWithOneLogLine(byte[] garbage) throws Exception {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);
      socket.getOutputStream().write(garbage);
      HelloBytes.awaitClose(socket);
    }

    assertThat(port.dial("tcp").scheme()).isEqualTo("tcp");
    assertThat(log.lines()).singleElement().asString().startsWith("WARNING").doesNotContain("\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET / HTTP/1.1\r\n\r\n", "\n"})
  void anotherProtocolIsClosedWithOneLogLine(String request) throws Exception {
    try (Socket socket = port.open()) {
      socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
      HelloBytes.awaitClose(socket);
    }

    port.dial("tcp");
    assertThat(log.lines()).singleElement().asString().contains("greeting").doesNotContain("\n");
  }

  /** Artemis's and ActiveMQ Classic's real clients are among the tests of migration. */
  @ParameterizedTest
  @CsvSource({
    "414d515000010000, an AMQP client",
    "434f4e4e4543540a6c6f67696e3a, a STOMP client",
    "101000044d5154540402003c, an MQTT client",
    "434f4e4e45435420613a31, an HTTP client",
    "16030100c8010000c4, a TLS client"
  })
  void anotherProtocolIsNamedHoweverMuchGarbageCameBefore(String hex, String name)
      throws Exception {
    for (int i = 0; i <= 30; i++) {
      try (Socket socket = port.open()) {
        socket.getOutputStream().write(i < 30 ? new byte[] {1} : HexFormat.of().parseHex(hex));
        HelloBytes.awaitClose(socket);
      }
    }

    port.dial("tcp");
    assertThat(log.lines()).hasSize(11).last().asString().contains(name);
  }

  @Test
  void aClientOfAnotherVersionIsToldTheNodesVersion() throws Exception {
    try (Socket socket = port.open()) {
      socket.getOutputStream().write(HelloBytes.greeting(3));

      assertThat(socket.getInputStream().readAllBytes()).isEqualTo(HelloBytes.GREETING);
    }
    await()
        .untilAsserted(
            () -> assertThat(log.lines()).anyMatch(line -> line.contains("Upgrade that client")));
  }

  @Test
  void aLaterClientsCapabilitiesArriveAndItsOtherFieldsAreSkipped() throws Exception {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);

      assertThat(trickle(socket, HelloBytes.propose("tcp", "pigeons kites", (byte) 7)))
          .containsExactly(2);
      assertThat(trickle(socket, HelloBytes.CONFIRM)).startsWith(5);
      Capabilities capabilities = port.nextCaller().capabilities();
      assertThat(capabilities.has("kites")).isTrue();
      assertThat(capabilities.has("kite")).isFalse();
    }
  }

  @Test
  void aHelloThatComesAByteAtATimeAfterARefusalMakesALink() throws Exception {
    try (Socket socket = port.open()) {
      socket.setTcpNoDelay(true);
      HelloBytes.greet(socket);

      assertThat(trickle(socket, HelloBytes.propose("pigeon"))).startsWith(3);
      assertThat(trickle(socket, HelloBytes.propose("tcp"))).containsExactly(2);
      assertThat(trickle(socket, HelloBytes.CONFIRM)).startsWith(5);
      assertThat(port.nextLink().scheme()).isEqualTo("tcp");
    }
  }

  @Test
  void aClientThatConfirmsSharedMemoryWithoutOpeningItIsRefused() throws Exception {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);
      trickle(socket, HelloBytes.propose("shm"));

      assertThat(trickle(socket, HelloBytes.CONFIRM)).startsWith(3);
      assertThat(files()).containsExactly("lock");
    }
  }

  @Test
  void aHelloThatIsDroppedLeavesNoFile() throws Exception {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);
      trickle(socket, HelloBytes.propose("shm"));
      trickle(socket, HelloBytes.propose("shm"));
      assertThat(files()).hasSize(2);
    }

    await().ignoreExceptions().until(() -> files().equals(List.of("lock")));
  }

  @Test
  void aClientThatOnlyEverProposesIsClosed() throws Exception {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);
      for (int i = 0; i < 8; i++) {
        trickle(socket, HelloBytes.propose("tcp"));
      }
      socket.getOutputStream().write(HelloBytes.propose("tcp"));

      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void aSilentConnectionIsClosedAfterTheTimeout() throws Exception {
    try (Port hasty = Port.onLoopback(Settings.DEFAULTS.with(NodeSettings.HELLO_TIMEOUT, "50"));
        Socket socket = hasty.open()) {
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void silentConnectionsPushOutEachOtherButNoClient() throws Exception {
    List<Socket> silent = new ArrayList<>();
    try (Socket slow = port.open()) {
      HelloBytes.greet(slow);
      for (int i = 0; i < 1100; i++) {
        silent.add(port.open());
      }

      assertThat(port.dial("tcp").scheme()).isEqualTo("tcp");
      assertThat(silent.get(0).getInputStream().read()).isEqualTo(-1);
      assertThat(trickle(slow, HelloBytes.propose("tcp"))).containsExactly(2);
    } finally {
      silent.forEach(Quietly::close);
    }
  }

  @Test
  void stoppingClosesThePortAndUnfinishedHellosButLeavesLinksAndMemory() throws Exception {
    try (LinkEnd<ClientLink> client = new LinkEnd<>(port.dial("shm"));
        LinkEnd<NodeLink> node = new LinkEnd<>(port.nextLink());
        Socket unfinished = port.open()) {
      HelloBytes.greet(unfinished);

      port.handshakeListener.stopListening();

      assertThat(unfinished.getInputStream().read()).isEqualTo(-1);
      assertThatThrownBy(() -> port.dial("tcp")).hasMessageContaining("refused");
      client.send(new byte[] {42});
      assertThat(node.receive(1)).containsExactly(42);
      Region region = port.handshakeListener.transports().allocate(4096);
      assertThat(region.file()).exists();
      region.release();
    }
    port.close();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void ringsAreInPrivateMemoryWithOneWarningWhenSharedMemoryFails() throws Exception {
    String notAFolder = Files.createFile(folder.resolve("file")).toString();
    try (Port other =
        Port.onLoopback(Settings.DEFAULTS.with(NodeSettings.SHM_FOLDER, notAFolder))) {
      assertThat(other.handshakeListener.transports().allocate(4096).file()).isNull();
      assertThat(other.handshakeListener.transports().allocate(8192).buffer().capacity())
          .isEqualTo(8192);
    }
    assertThat(log.lines()).singleElement().asString().contains("shmFolder");
  }

  @Test
  void listeningBeyondLoopbackNeedsUsersOrTheFlag() {
    assertThatThrownBy(() -> new Port("0.0.0.0", Settings.DEFAULTS).close())
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("--users", "--allow-anonymous");
  }

  @Test
  void aPortThatIsTakenIsNamed() {
    InetSocketAddress taken = port.handshakeListener.address();

    assertThatThrownBy(
            () ->
                new HandshakeListener(
                        taken, Settings.DEFAULTS, Users.NONE, (link, caller) -> link.close())
                    .close())
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("Cannot listen", "port " + taken.getPort());
  }

  private static byte[] trickle(Socket socket, byte[] step) throws IOException {
    for (byte each : step) {
      socket.getOutputStream().write(each);
    }
    return HelloBytes.readStep(socket);
  }

  private List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).map(file -> file.getFileName().toString()).toList();
    }
  }
}

package io.weft.it.link;

import static io.weft.it.TestCertificate.ANN;
import static io.weft.it.TestCertificate.NODE;
import static io.weft.it.TestCertificate.STRANGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.LoginDeniedException;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Quietly;
import io.weft.it.Cable;
import io.weft.it.TestCertificate;
import io.weft.it.TestUsers;
import io.weft.node.access.Caller;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The hello under TLS: whom each end takes, and what it says of the others. */
class TlsTest {
  private static final String LOGIN = "user=bob&password=" + TestUsers.password("bob");

  private final HelloLog log = new HelloLog();
  private Port port;

  @TempDir Path folder;

  private void listen(String... options) throws IOException {
    port = Port.onLoopback(Port.settings(options));
  }

  private String users() throws IOException {
    return TestUsers.write(folder, "user ann admin certificate", TestUsers.user("bob", "admin"));
  }

  @AfterEach
  void close() {
    Quietly.close(port);
    log.close();
  }

  private void awaitLine(String... parts) {
    await()
        .untilAsserted(
            () ->
                assertThat(log.lines())
                    .anyMatch(line -> Stream.of(parts).allMatch(line::contains)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aLoginWorksInANewSessionAndInAResumedOne(String protocol) throws Exception {
    listen(NODE.shown(), users());

    for (int i = 0; i < 3; i++) {
      port.dial("tcp", NODE.trusted(), LOGIN, "enabledProtocols=" + protocol);

      Caller caller = port.nextCaller();
      assertThat(caller.account().name()).isEqualTo("bob");
      assertThat(caller.encrypted()).isTrue();
    }
  }

  @Test
  void aRelayWithATrustedCertificateCannotPassALoginOn() throws Exception {
    listen(NODE.shown(), users());
    SSLContext relay = STRANGER.context(NODE);

    try (Cable tap =
        Cable.tap(
            relay.getServerSocketFactory(),
            relay.getSocketFactory(),
            port.handshakeListener.address().getPort())) {
      ConnectionUrl url = ConnectionUrl.parse(tap.url(STRANGER.trusted() + "&" + LOGIN));

      assertThatThrownBy(() -> Dialer.dial(url.endpoints().get(0), url.settings()))
          .isInstanceOf(LoginDeniedException.class);
      assertThat(tap.text()).contains("bob");
    }
  }

  @Test
  void anUntrustedCertificateIsRefused() throws Exception {
    listen(NODE.shown());

    for (String trust : List.of(STRANGER.trusted(), "sslEnabled=true&verifyHost=false")) {
      assertThatThrownBy(() -> port.dial("tcp", trust))
          .isInstanceOf(SSLException.class)
          .hasMessageContainingAll("the node's certificate is refused", "trustStorePath");
    }
    awaitLine("TLS failed");
  }

  @Test
  void aCertificateForAnotherHostIsRefusedUnlessThatCheckIsOff() throws Exception {
    listen(NODE.shown());
    Endpoint byName = new Endpoint("tcp", "localhost", port.handshakeListener.address().getPort());

    Dialer.dial(byName, Port.settings(NODE.trusted(), "verifyHost=false")).close();
    assertThatThrownBy(() -> Dialer.dial(byName, Port.settings(NODE.trusted())))
        .isInstanceOf(SSLException.class)
        .hasMessageContaining("matching localhost");
  }

  @Test
  void aClientWithoutTlsIsRefusedWithTheReasonAtBothEnds() throws Exception {
    listen(NODE.shown());

    assertThatThrownBy(() -> port.dial("weft")).hasMessageContaining("add sslEnabled=true");
    awaitLine("a client without TLS");
  }

  @Test
  void aNodeThatAllowsPlainClientsServesBothKindsAndKnowsWhichIsWhich() throws Exception {
    listen(NODE.shown(), users(), "allowPlainClients=true");

    port.dial("tcp", LOGIN);
    assertThat(port.nextCaller().encrypted()).isFalse();
    port.dial("tcp", NODE.trusted(), LOGIN);
    assertThat(port.nextCaller().encrypted()).isTrue();
    assertThatThrownBy(() -> port.dial("tcp")).isInstanceOf(LoginDeniedException.class);
  }

  @Test
  void aBundleIsRefusedWhereNoFrameworkHasOne() throws Exception {
    listen(NODE.shown());

    assertThatThrownBy(() -> port.dial("tcp", "sslEnabled=true", "sslBundle=shop"))
        .hasMessageContainingAll("sslBundle", "Spring Boot");
  }

  @Test
  void aNodeWithoutTlsIsRefusedWithTheReasonAtBothEnds() throws Exception {
    listen();

    assertThatThrownBy(() -> port.dial("weft", NODE.trusted()))
        .hasMessageContaining("it answers without TLS");
    awaitLine("a TLS client", "sslEnabled");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aNodeThatNeedsACertificateTakesOnlyATrustedOne(String protocol) throws Exception {
    listen(NODE.shown(), ANN.trusted(), "needClientAuth=true", "enabledProtocols=" + protocol);

    port.dial("tcp", NODE.trusted(), ANN.shown());
    for (String other : List.of("", STRANGER.shown())) {
      assertThatThrownBy(() -> port.dial("tcp", NODE.trusted(), other))
          .isInstanceOf(SSLException.class)
          .hasMessageContaining("keyStorePath");
    }
  }

  @Test
  void aCertificateLogsInAsItsCommonNameUnlessAPasswordIsGiven() throws Exception {
    listen(NODE.shown(), ANN.trusted(), "wantClientAuth=true", users());

    for (String user : List.of("", "user=ann", LOGIN)) {
      port.dial("tcp", NODE.trusted(), ANN.shown(), user);
      assertThat(port.nextCaller().account().name()).isEqualTo(user.equals(LOGIN) ? "bob" : "ann");
    }
    port.dial("tcp", NODE.trusted(), LOGIN);
    for (String wrong : List.of("user=ann", ANN.shown() + "&user=bob")) {
      assertThatThrownBy(() -> port.dial("tcp", NODE.trusted(), wrong))
          .isInstanceOf(LoginDeniedException.class);
    }
  }

  @Test
  void aTrustedCertificateThatNamesNoUserIsRefused() throws Exception {
    listen(NODE.shown(), STRANGER.trusted(), "needClientAuth=true", users());

    assertThatThrownBy(() -> port.dial("tcp", NODE.trusted(), STRANGER.shown()))
        .isInstanceOf(LoginDeniedException.class)
        .hasMessageContaining("is not a user's");
  }

  @Test
  void endsWithNoProtocolOrCipherInCommonDoNotConnect() throws Exception {
    listen(NODE.shown(), "enabledProtocols=TLSv1.3", "enabledCipherSuites=TLS_AES_256_GCM_SHA384");

    port.dial("tcp", NODE.trusted());
    for (String other :
        List.of("enabledProtocols=TLSv1.2", "enabledCipherSuites=TLS_AES_128_GCM_SHA256")) {
      assertThatThrownBy(() -> port.dial("tcp", NODE.trusted(), other))
          .isInstanceOf(SSLException.class);
    }
  }

  @Test
  void sharedMemoryStaysAllowed() throws Exception {
    listen(NODE.shown());

    try (LinkEnd<ClientLink> client = new LinkEnd<>(port.dial("weft", NODE.trusted()));
        LinkEnd<NodeLink> node = new LinkEnd<>(port.nextLink())) {
      client.send(new byte[] {42});

      assertThat(node.receive(1)).containsExactly(42);
      assertThat(client.link.scheme()).isEqualTo("shm");
      assertThat(port.nextCaller().encrypted()).isFalse();
    }
  }

  @Test
  void bytesThatAreDecryptedButUnreadRingTheBell() throws Exception {
    listen(NODE.shown());

    try (LinkEnd<ClientLink> client = new LinkEnd<>(port.dial("tcp", NODE.trusted()));
        LinkEnd<NodeLink> node = new LinkEnd<>(port.nextLink())) {
      client.send(new byte[] {1, 2});
      node.receive(1);
      node.link.disarm();
      node.arm(false);

      assertThat(node.hasRung()).isTrue();
    }
  }

  @Test
  void helloStepsThatArriveTogetherAreAllAnswered() throws Exception {
    listen(NODE.shown());
    ByteArrayOutputStream together = new ByteArrayOutputStream();
    together.write(HelloBytes.GREETING);
    together.write(HelloBytes.propose("none"));
    together.write(HelloBytes.propose("tcp"));

    try (Socket socket = openTls()) {
      together.writeTo(socket.getOutputStream());

      assertThat(socket.getInputStream().readNBytes(HelloBytes.GREETING.length))
          .isEqualTo(HelloBytes.GREETING);
      assertThat(HelloBytes.copyStep(socket.getInputStream()))
          .isEqualTo(HelloBytes.WELCOME_WITH_CAPABILITIES);
      assertThat(HelloBytes.readStep(socket)).as("a refusal").startsWith(3);
      assertThat(HelloBytes.readStep(socket)).as("an offer").containsExactly(2);
    }
  }

  /** As {@code weft stat} does on a follower. It sends two steps without waiting in between. */
  @Test
  void aVisitIsAnsweredEveryTime() throws Exception {
    listen(NODE.shown());

    for (int i = 0; i < 20; i++) {
      DialState visit = new DialState(DialState.Purpose.MONITOR);
      try (ClientLink link =
          Dialer.dial(port.endpoint("tcp"), Port.settings(NODE.trusted()), visit)) {
        assertThat(link.scheme()).isEqualTo("tcp");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void bytesThatArriveWithTheEndOfTlsAreReadBeforeIt(String protocol) throws Exception {
    listen(NODE.shown(), "enabledProtocols=" + protocol);

    try (Socket socket = openTls()) {
      HelloBytes.greet(socket);
      for (byte[] step : List.of(HelloBytes.propose("tcp"), HelloBytes.CONFIRM)) {
        socket.getOutputStream().write(step);
        HelloBytes.readStep(socket);
      }
      socket.setTcpNoDelay(true);
      socket.getOutputStream().write(new byte[] {1, 2, 3});
      socket.shutdownOutput();
      ByteBuffer into = ByteBuffer.allocate(100);

      // The link is closed first, or closing the socket waits for its answer.
      try (NodeLink link = port.nextLink()) {
        assertThat(await().until(() -> link.poll(into), count -> count > 0)).isEqualTo(3);
        await()
            .untilAsserted(
                () -> assertThatThrownBy(() -> link.poll(into)).isInstanceOf(EOFException.class));
      }
    }
  }

  @Test
  void aClientKeepsOffRdmaUnlessItTrustsTheFabric() throws Exception {
    String notAFolder = Files.createFile(folder.resolve("file")).toString();
    listen(NODE.shown(), "trustedFabric=true", "shmFolder=" + notAFolder);

    assertThatThrownBy(() -> port.dial("rdma", NODE.trusted()))
        .hasMessageContainingAll("not encrypted", "trustedFabric=true");
    assertThat(port.dial("weft", NODE.trusted()).scheme()).isEqualTo("tcp");
    awaitLine("Not rdma: it is not encrypted");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNodeOffersNoRdmaUnlessItTrustsTheFabric(boolean trusted) throws Exception {
    listen(NODE.shown(), "trustedFabric=" + trusted);

    try (Socket socket = openTls()) {
      HelloBytes.greet(socket);
      socket.getOutputStream().write(HelloBytes.propose("rdma"));

      String answer = new String(HelloBytes.readStep(socket), StandardCharsets.ISO_8859_1);
      assertThat(answer.contains("without trustedFabric")).isEqualTo(!trusted);
    }
  }

  @Test
  void aSecondHandshakeIsRefusedButNewKeysAreTaken() throws Exception {
    listen(NODE.shown());

    try (SSLSocket current = openTls();
        SSLSocket older = openTls()) {
      HelloBytes.greet(current);
      current.startHandshake();
      current.getOutputStream().write(HelloBytes.propose("tcp"));
      assertThat(HelloBytes.readStep(current)).containsExactly(2);

      older.setEnabledProtocols(new String[] {"TLSv1.2"});
      HelloBytes.greet(older);
      older.startHandshake();
      assertThatThrownBy(
              () -> {
                older.getOutputStream().write(HelloBytes.propose("tcp"));
                assertThat(older.getInputStream().read()).isEqualTo(-1);
                throw new EOFException();
              })
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void anotherProtocolIsNamedInsideTlsToo() throws Exception {
    listen(NODE.shown());

    try (Socket socket = openTls()) {
      socket.getOutputStream().write("ARTEMIS".getBytes(StandardCharsets.US_ASCII));
      awaitLine("an Artemis");
    }
  }

  @Test
  void pemAndJksFilesAreReadWithoutNamingTheirType() throws Exception {
    Path keys =
        Files.writeString(folder.resolve("keys"), NODE.keyAsPem() + NODE.certificateAsPem());
    Path pem =
        Files.writeString(folder.resolve("pem"), ANN.certificateAsPem() + NODE.certificateAsPem());
    KeyStore jks = KeyStore.getInstance("JKS");
    jks.load(null, null);
    jks.setCertificateEntry("node", NODE.store().getCertificate("key"));
    try (OutputStream out = Files.newOutputStream(folder.resolve("jks"))) {
      jks.store(out, "secret".toCharArray());
    }
    listen("sslEnabled=true", "keyStorePath=" + keys);

    for (Object trust : List.of(pem, pem.toUri(), folder.resolve("jks"))) {
      assertThat(port.dial("tcp", "sslEnabled=true", "trustStorePath=" + trust)).isNotNull();
    }
  }

  @Test
  void theJvmsStoresCountWhereNoneIsNamed() throws Exception {
    System.setProperty("javax.net.ssl.keyStore", NODE.file().toString());
    System.setProperty("javax.net.ssl.keyStorePassword", TestCertificate.PASSWORD);
    try {
      listen("sslEnabled=true");
    } finally {
      System.clearProperty("javax.net.ssl.keyStore");
      System.clearProperty("javax.net.ssl.keyStorePassword");
    }

    assertThat(port.dial("tcp", NODE.trusted())).isNotNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sslEnabled=true                                           | Give keyStorePath
          sslEnabled=true&keyStorePath=absent                       | there is no such file
          sslEnabled=true&keyStorePath=pom.xml                      | keyStoreType
          sslEnabled=true&keyStorePath=FILE&keyStorePassword=s3cret | keyStorePassword
          SHOWN&trustStorePath=FILE                                 | trustStorePassword
          SHOWN&wantClientAuth=true                                 | need trustStorePath
          SHOWN&needClientAuth=true&allowPlainClients=true          | get round needClientAuth
          SHOWN&certificatePath=absent                              | there is no such file
          sslEnabled=true&certificatePath=FILE                      | certificatePath needs its key
          SHOWN&enabledProtocols=TLSv9                              | enabledProtocols
          SHOWN&verifyHost=true                                     | Remove verifyHost
          """)
  void aNodeWhoseTlsIsWrongDoesNotStartAndShowsNoPassword(String options, String cause) {
    assertThatThrownBy(
            () -> listen(options.replace("SHOWN", NODE.shown()).replace("FILE", "" + NODE.file())))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("s3cret", TestCertificate.PASSWORD);
  }

  @Test
  void aNodeWithAKeyButWithoutSslEnabledDoesNotStart() {
    Settings forgotten = Settings.DEFAULTS.with(TlsSettings.KEYS.path(), "node.p12");

    assertThatThrownBy(() -> Port.onLoopback(forgotten)).hasMessageContaining("TLS is not on");
  }

  private SSLSocket openTls() throws Exception {
    return (SSLSocket)
        ANN.context(NODE).getSocketFactory().createSocket(port.open(), "127.0.0.1", 0, true);
  }
}

package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.Credential;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.LoginDeniedException;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.transport.ClientLink;
import io.weft.core.wait.Quietly;
import io.weft.it.Cable;
import io.weft.it.TestUsers;
import io.weft.node.access.Caller;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a login withstands from a client or a node that does not know the password. */
class LoginGuardTest {
  private static final String SECRET = TestUsers.password("ann");
  private static final String ANN = "user=ann&password=" + SECRET;
  private static final int REFUSAL = 3;
  private static final int DENIED = 12;

  private final HelloLog log = new HelloLog();
  private Port port;

  @TempDir Path folder;

  @BeforeEach
  void listen() throws IOException {
    String real =
        "user real admin " + Credential.of("x", 4096).text().replace("$4096:", "$600000:");
    port =
        Port.onLoopback(
            Port.settings(
                TestUsers.write(
                    folder, TestUsers.user("ann", "admin"), real, "user cat admin certificate")));
  }

  @AfterEach
  void close() {
    port.close();
    log.close();
  }

  @Test
  void theHelloYieldsTheAccountAndTheAddress() throws Exception {
    port.dial("tcp", ANN);

    Caller caller = port.nextCaller();
    assertThat(caller.account().name()).isEqualTo("ann");
    assertThat(caller.address()).matches("127\\.0\\.0\\.1:\\d+");
    assertThat(caller.encrypted()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noTransportIsOfferedBeforeTheLogin(boolean afterChallenge) throws Exception {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);
      if (afterChallenge) {
        ask(socket, HelloBytes.login("ann"));
      }
      socket.getOutputStream().write(HelloBytes.propose("shm"));

      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void thePasswordIsNotOnTheWireAndWhatIsCannotBeReplayed() throws Exception {
    try (Cable tap = Cable.tap(port.handshakeListener.address().getPort());
        Socket again = port.open()) {
      dial(tap.url(ANN)).close();
      assertThat(tap.text()).contains("ann").doesNotContain(SECRET);

      InputStream recorded = new ByteArrayInputStream(tap.recorded(Cable.Way.TO_NODE));
      recorded.skipNBytes(HelloBytes.GREETING.length);
      HelloBytes.greet(again);
      ask(again, HelloBytes.copyStep(recorded));

      assertThat(ask(again, HelloBytes.copyStep(recorded))).startsWith(DENIED);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nobody", "cat"})
  void aNameWithoutAPasswordLooksLikeOneThatHasOne(String name) throws Exception {
    List<byte[]> real = guess("real");
    List<byte[]> madeUp = guess(name);
    int untilNonce = 1 + Integer.BYTES + Credential.SALT_BYTES;

    assertThat(madeUp.get(0))
        .hasSameSizeAs(real.get(0))
        .startsWith(Arrays.copyOf(real.get(0), 1 + Integer.BYTES))
        .startsWith(Arrays.copyOf(guess(name).get(0), untilNonce));
    assertThat(Arrays.copyOf(madeUp.get(0), untilNonce))
        .isNotEqualTo(Arrays.copyOf(guess("other").get(0), untilNonce));
    assertThat(madeUp.get(1)).startsWith(DENIED).isEqualTo(real.get(1));
  }

  @Test
  void parallelGuessesWaitForEachOtherAndHoldUpNoFamiliarUser() throws Exception {
    port.dial("tcp", ANN);
    long putOff = ProcessMetric.LOGINS_PUT_OFF.get();
    List<Socket> guessers = new ArrayList<>();
    try {
      for (int i = 0; i < 40; i++) {
        Socket socket = port.open();
        guessers.add(socket);
        HelloBytes.greet(socket);
        ask(socket, HelloBytes.login("name" + i));
      }
      for (Socket socket : guessers) {
        socket.getOutputStream().write(HelloBytes.WRONG_PROOF);
      }
      port.dial("tcp", ANN);

      int unchecked = 0;
      for (Socket socket : guessers) {
        unchecked += HelloBytes.readStep(socket)[0] == REFUSAL ? 1 : 0;
      }
      assertThat(unchecked).isGreaterThan(25);
      assertThat(ProcessMetric.LOGINS_PUT_OFF.get() - putOff).isEqualTo(unchecked);
    } finally {
      guessers.forEach(Quietly::close);
    }
  }

  @Test
  void theRightPasswordWorksAfterWrongOnes() throws Exception {
    for (int i = 0; i < 4; i++) {
      guess("ann");
    }

    assertThat(port.dial("tcp", ANN).scheme()).isEqualTo("tcp");
  }

  @Test
  void aFloodOfRefusalsFillsNoLog() {
    for (int i = 0; i < 30; i++) {
      assertThatThrownBy(() -> port.dial("tcp")).isInstanceOf(LoginDeniedException.class);
    }

    assertThat(log.lines()).hasSize(10).last().asString().contains("left out");
  }

  @ParameterizedTest
  @CsvSource({"4096, cannot prove", "1, 1 iterations", "2000000000, 2000000000 iterations"})
  void aNodeThatDoesNotKnowTheUserIsFoundOut(int iterations, String complaint) throws Exception {
    try (ServerSocket fake = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      FutureTask<ClientLink> dial =
          new FutureTask<>(() -> dial("tcp://127.0.0.1:" + fake.getLocalPort() + "?" + ANN));
      new Thread(dial, "dialler").start();
      try (Socket socket = fake.accept()) {
        HelloBytes.welcome(socket, HelloBytes.WELCOME_TO_LOG_IN);
        HelloBytes.readStep(socket);
        socket.getOutputStream().write(HelloBytes.challenge(iterations));
        socket.getOutputStream().write(HelloBytes.step(11, Arrays.copyOf(new byte[] {32}, 33)));

        assertThatThrownBy(dial::get)
            .cause()
            .isInstanceOf(LoginDeniedException.class)
            .hasMessageContaining(complaint);
      }
    }
  }

  private static ClientLink dial(String url) throws IOException {
    ConnectionUrl parsed = ConnectionUrl.parse(url);
    return Dialer.dial(parsed.endpoints().get(0), parsed.settings());
  }

  /** The node's challenge, and its answer to a wrong proof. */
  private List<byte[]> guess(String user) throws IOException {
    try (Socket socket = port.open()) {
      HelloBytes.greet(socket);
      return List.of(ask(socket, HelloBytes.login(user)), ask(socket, HelloBytes.WRONG_PROOF));
    }
  }

  private static byte[] ask(Socket socket, byte[] step) throws IOException {
    socket.getOutputStream().write(step);
    return HelloBytes.readStep(socket);
  }
}

package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Encoder;
import io.weft.core.hello.Dialer;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Link;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.Services;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a client picks its transport, and what it says when it cannot connect. */
class DialerTest {
  private static final Set<Integer> USED_PORTS = new HashSet<>();

  private final HelloLog log = new HelloLog();
  private ServerSocket server;

  @TempDir Path folder;

  @BeforeEach
  void listen() throws Exception {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    server = onUnusedPort(() -> new ServerSocket(0, 8, loopback), ServerSocket::getLocalPort);
  }

  @AfterEach
  void close() throws IOException {
    server.close();
    log.close();
  }

  @Test
  void weftTakesSharedMemoryOnOneHostAndSaysSoOnce() throws Exception {
    try (Port port = newPort(Settings.DEFAULTS)) {
      assertThat(dial(port)).isEqualTo("shm");
      assertThat(dial(port)).isEqualTo("shm");

      assertThat(log.lines())
          .containsExactly(
              "INFO Connected to "
                  + endpoint("weft", port.handshakeListener.address().getPort())
                  + " by shm.");
    }
  }

  @Test
  void weftFallsBackAndSaysWhyInOneLine() throws Exception {
    try (Port port = newPort(withoutSharedMemory())) {
      String taken = dial(port);
      dial(port);

      assertThat(taken).isIn("rdma", "tcp").isEqualTo(port.nextLink().scheme());
      assertThat(log.lines())
          .singleElement()
          .asString()
          .startsWith(
              "INFO Connected to "
                  + endpoint("weft", port.handshakeListener.address().getPort())
                  + " by "
                  + taken)
          .contains("Not shm: ", "shmFolder", taken.equals("tcp") ? "Not rdma: " : "by rdma")
          .doesNotContain("\n");
    }
  }

  @Test
  void aForcedSchemeFailsWithTheReasonAndDoesNotFallBack() throws Exception {
    try (Port port = newPort(withoutSharedMemory())) {
      assertThatThrownBy(() -> port.dial("shm"))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll(port.endpoint("shm").toString(), "shmFolder");
    }
  }

  @Test
  void aNodeOnAnotherHostIsReachedOnTheSameSocketAfterItsFileIsNotFound() throws Exception {
    String elsewhere = folder.resolve("weft-1-1-0123456789abcdef/link-1").toString();
    byte[] offer = new Encoder(16).putString(elsewhere).putBytes(new byte[16]).toArray();
    Future<ClientLink> dial = dialInBackground("weft");

    try (Socket socket = server.accept()) {
      HelloBytes.welcome(socket, HelloBytes.WELCOME);
      HelloBytes.readStep(socket);
      socket.getOutputStream().write(HelloBytes.offer(offer));
      grantOnlyTcp(socket);

      try (ClientLink link = dial.get()) {
        assertThat(link.scheme()).isEqualTo("tcp");
      }
    }
    assertThat(log.lines()).singleElement().asString().contains("on another host");
  }

  @Test
  void aRefusedConfirmationIsFollowedByANewSocketForTheNextTransport() throws Exception {
    Settings settings = Settings.DEFAULTS.with(NodeSettings.SHM_FOLDER, folder.toString());
    Future<ClientLink> dial = dialInBackground("weft");

    try (Acceptor shm = Services.transport("shm").serve(settings, 1);
        SocketChannel unused = SocketChannel.open();
        Socket first = server.accept()) {
      PendingLink pendingLink = shm.prepareLink(unused, UserAccount.TRUSTED);
      HelloBytes.welcome(first, HelloBytes.WELCOME);
      HelloBytes.readStep(first);
      first.getOutputStream().write(HelloBytes.offer(pendingLink.offer()));
      HelloBytes.readStep(first);
      first.getOutputStream().write(HelloBytes.refusal("not\nnow"));
      HelloBytes.awaitClose(first);
      pendingLink.cancel();
    }
    try (Socket second = server.accept()) {
      HelloBytes.welcome(second, HelloBytes.WELCOME);
      grantOnlyTcp(second);
      dial.get().close();
    }
    assertThat(log.lines()).singleElement().asString().contains("by tcp", "not\\u000anow");
  }

  @Test
  void aClosedPortIsReportedAsRefused() throws Exception {
    server.close();

    assertThatThrownBy(() -> Dialer.dial(endpoint("weft"), Settings.DEFAULTS))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(endpoint("weft").toString(), "refused");
  }

  @Test
  void anUnknownHostIsReportedAsSuch() {
    // A malformed literal fails as an unknown name does, but asks no name server.
    Endpoint nowhere = new Endpoint("tcp", "[::1::2]", 7650);

    assertThatThrownBy(() -> Dialer.dial(nowhere, Settings.DEFAULTS))
        .hasMessageContaining("the host is unknown");
  }

  @Test
  void aNodeThatNeverAnswersIsGivenUpAfterTheTimeout() {
    Settings hasty = Settings.DEFAULTS.with(ClientSettings.CONNECT_TIMEOUT, "100");

    assertThatThrownBy(() -> Dialer.dial(endpoint("weft"), hasty))
        .isExactlyInstanceOf(IOException.class)
        .hasMessageContainingAll("never answered", "100 ms", "connectTimeout");
  }

  @ParameterizedTest
  @CsvSource({
    "'SSH-2.0-', not a Weft node",
    "'', not a Weft node",
    "'WEFT0000', protocol version 808464432",
  })
  void anotherKindOfServerIsNamedAsSuch(String answer, String complaint) throws Exception {
    Future<ClientLink> dial = dialInBackground("tcp");

    try (Socket socket = server.accept()) {
      socket.getInputStream().readNBytes(HelloBytes.GREETING.length);
      socket.getOutputStream().write(answer.getBytes(StandardCharsets.ISO_8859_1));
    }

    assertThatThrownBy(dial::get)
        .cause()
        .isInstanceOf(IOException.class)
        .hasMessageContaining(complaint);
  }

  @Test
  void anInterruptEndsTheDialAndClosesItsSocket() throws Exception {
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    AtomicBoolean stillInterrupted = new AtomicBoolean();
    Thread dialler =
        new Thread(
            () -> {
              Throwable thrown = catchThrowable(() -> Dialer.dial(endpoint("tcp"), patient()));
              stillInterrupted.set(Thread.interrupted());
              failure.complete(thrown);
            });
    dialler.start();

    try (Socket socket = server.accept()) {
      HelloBytes.welcome(socket, HelloBytes.WELCOME);
      dialler.interrupt();

      assertThat(failure.get()).isInstanceOf(InterruptedIOException.class);
      assertThat(stillInterrupted).isTrue();
      HelloBytes.awaitClose(socket);
    }
  }

  private static void grantOnlyTcp(Socket socket) throws IOException {
    while (!new String(HelloBytes.readStep(socket), StandardCharsets.US_ASCII).contains("tcp")) {
      socket.getOutputStream().write(HelloBytes.refusal("only TCP here"));
    }
    socket.getOutputStream().write(HelloBytes.offer(new byte[0]));
    HelloBytes.readStep(socket);
    socket.getOutputStream().write(HelloBytes.READY);
  }

  private Settings withoutSharedMemory() throws IOException {
    Path notAFolder = Files.createFile(folder.resolve("file"));
    return Settings.DEFAULTS.with(NodeSettings.SHM_FOLDER, notAFolder.toString());
  }

  private Endpoint endpoint(String scheme) {
    return endpoint(scheme, server.getLocalPort());
  }

  /** An outcome is logged once in a JVM, so loopback is spelled as in no other test class. */
  private static Endpoint endpoint(String scheme, int port) {
    return new Endpoint(scheme, "::ffff:127.0.0.1", port);
  }

  /** Nor do two tests of this class share a port. */
  private static <T extends AutoCloseable> T onUnusedPort(
      Callable<T> bind, Function<T, Integer> portOf) throws Exception {
    T bound = bind.call();
    while (!USED_PORTS.add(portOf.apply(bound))) {
      bound.close();
      bound = bind.call();
    }
    return bound;
  }

  private static Port newPort(Settings settings) throws Exception {
    return onUnusedPort(
        () -> Port.onLoopback(settings), port -> port.handshakeListener.address().getPort());
  }

  /** Lets the client choose, and returns the scheme that it took. */
  private static String dial(Port port) throws IOException {
    try (Link link =
        Dialer.dial(endpoint("weft", port.handshakeListener.address().getPort()), patient())) {
      return link.scheme();
    }
  }

  private static Settings patient() {
    return Settings.DEFAULTS.with(ClientSettings.CONNECT_TIMEOUT, "150000");
  }

  private Future<ClientLink> dialInBackground(String scheme) {
    FutureTask<ClientLink> dial = new FutureTask<>(() -> Dialer.dial(endpoint(scheme), patient()));
    new Thread(dial, "dialler").start();
    return dial;
  }
}

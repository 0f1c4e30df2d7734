package io.weft.it.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.Credential;
import io.weft.core.metric.ProcessMetric;
import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.pool.WeftPooledConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Logging in, as an application sees it. */
class LoginTest {
  private static final String SECRET = TestUsers.password("ann");
  private static final String PADDED = " spaced\t";

  private final HelloLog log = new HelloLog();
  private String users;
  private TestNode node;

  @TempDir Path folder;

  private interface Way {
    AutoCloseable open(WeftConnectionFactory factory, String user, String password)
        throws JMSException;
  }

  @BeforeEach
  void start() throws IOException {
    String padded = Credential.of(PADDED, Credential.FEWEST_ITERATIONS).text();
    users =
        TestUsers.write(
            folder,
            TestUsers.user("ann", "admin"),
            TestUsers.user("bob", "admin"),
            "user pad admin " + padded);
    node = TestNode.start("tcp", users);
  }

  @AfterEach
  void stop() {
    node.close();
    log.close();
  }

  static Stream<Way> ways() {
    return Stream.of(
        WeftConnectionFactory::createConnection,
        WeftConnectionFactory::createQueueConnection,
        WeftConnectionFactory::createTopicConnection,
        WeftConnectionFactory::createXAConnection,
        WeftConnectionFactory::createXAQueueConnection,
        WeftConnectionFactory::createXATopicConnection,
        WeftConnectionFactory::createContext,
        WeftConnectionFactory::createXAContext,
        (factory, user, password) ->
            new WeftConnectionFactory(factory.getUrl(), user, password).createConnection(),
        (factory, user, password) -> {
          factory.setUser(user);
          factory.setPassword(password);
          return factory.createContext();
        },
        (factory, user, password) -> {
          String options = "&user=" + user + "&password=" + password.replace(" ", "%20");
          return new WeftConnectionFactory(factory.getUrl() + options).createConnection();
        });
  }

  @ParameterizedTest
  @MethodSource("ways")
  void everyWayToConnectTakesTheRightPasswordAndRefusesAWrongOne(Way way) throws Exception {
    way.open(node.factory(), "ann", SECRET).close();

    assertThatThrownBy(() -> way.open(node.factory(), "ann", "guess"))
        .isInstanceOfAny(JMSSecurityException.class, JMSSecurityRuntimeException.class)
        .hasMessageContaining("the user name or the password is wrong")
        .hasMessageNotContaining("guess");
  }

  @Test
  void aClientWithoutAPasswordIsToldThatItNeedsOne() {
    assertThatThrownBy(() -> node.factory().createConnection())
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("a user name and a password are needed");
  }

  @Test
  void aNamedUserDoesNotBorrowTheFactorysPassword() throws Exception {
    WeftConnectionFactory factory = new WeftConnectionFactory(node.url(), "ann", SECRET);

    factory.createConnection(null, null).close();
    factory.createConnection("bob", TestUsers.password("bob")).close();
    assertThatThrownBy(() -> factory.createConnection("ann", null))
        .isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aPasswordIsNotTrimmed() throws Exception {
    node.factory().createConnection("pad", PADDED).close();
    new WeftConnectionFactory(node.url(), "pad", PADDED).createConnection().close();
    node.factory("user=pad", "password=%20spaced%09").createConnection().close();

    assertThatThrownBy(() -> node.factory().createConnection("pad", PADDED.strip()))
        .isInstanceOf(JMSSecurityException.class);
  }

  @Test
  void aPoolLendsAUsersLinkOnlyForTheirPassword() throws Exception {
    try (WeftPooledConnectionFactory pool = new WeftPooledConnectionFactory(node.factory())) {
      pool.createConnection("ann", SECRET).close();

      assertThatThrownBy(() -> pool.createConnection("ann", "guess"))
          .isInstanceOf(JMSSecurityException.class);
      assertThatThrownBy(pool::createContext).isInstanceOf(JMSSecurityRuntimeException.class);
    }
  }

  @Test
  void aRefusalIsNotRetriedAndIsLoggedAndCounted() {
    long before = ProcessMetric.LOGINS_FAILED.get();
    WeftConnectionFactory stubborn = node.factory("initialConnectAttempts=-1");

    assertThatThrownBy(() -> stubborn.createConnection("a\nb", "guess"))
        .isInstanceOf(JMSSecurityException.class)
        .hasMessageContaining("the user name or the password is wrong");

    assertThat(ProcessMetric.LOGINS_FAILED.get()).isEqualTo(before + 1);
    assertThat(log.lines())
        .singleElement()
        .asString()
        .startsWith("WARNING Refused the login of \"a\\u000ab\" from ")
        .doesNotContain("guess");
  }

  @Test
  void aRefusalOnReconnectingFailsTheConnectionWithItsReason() throws Exception {
    CompletableFuture<JMSException> failure = new CompletableFuture<>();
    try (Connection connection =
        node.factory("reconnectAttempts=-1").createConnection("ann", SECRET)) {
      connection.setExceptionListener(failure::complete);

      TestUsers.write(folder, TestUsers.user("bob", "admin"));

      assertThat((Throwable) failure.get())
          .isInstanceOf(JMSSecurityException.class)
          .hasMessageContaining("the user name or the password is wrong");
    }
  }

  @Test
  void aNodeWithoutUsersTakesAnyPasswordWithOneWarning() throws Exception {
    try (HelloLog warnings = new HelloLog("io.weft.settings");
        TestNode open = TestNode.start("shm")) {
      open.factory().createConnection("ann", "anything").close();
      open.factory().createConnection("bob", "anything").close();

      assertThat(warnings.lines()).singleElement().asString().contains("has no users");
    }
  }

  @Test
  void aClientInTheNodesProcessIsTrusted() throws Exception {
    try (TestNode embedded = TestNode.start("vm", users, "listen=127.0.0.1:0");
        JMSContext context = embedded.factory().createContext()) {
      assertThat(context.createTemporaryQueue()).isNotNull();
    }
  }

  @Test
  void usersAndAnonymousClientsCannotBeMixed() {
    assertThatThrownBy(() -> TestNode.start("tcp", users, "allowAnonymous=true"))
        .hasMessageContaining("either users or allowAnonymous");
  }
}

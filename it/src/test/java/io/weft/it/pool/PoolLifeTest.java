package io.weft.it.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.core.settings.ConnectionUrl;
import io.weft.jms.WeftConnection;
import io.weft.node.Node;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dead and idle connections, and the end of the pool. */
class PoolLifeTest extends PoolFixture {
  private Node restart() throws IOException {
    URI url = URI.create(node.url());
    node.close();
    return Node.start(
        ConnectionUrl.parse("vm://again").settings(),
        new InetSocketAddress(url.getHost(), url.getPort()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"reconnectAttempts=0", "reconnectAttempts=-1"})
  void anIdleConnectionThatHasLostItsNodeIsEvicted(String option) throws Exception {
    pool.setConnectionFactory(node.factory(option));
    pool.setIdleTimeout(Duration.ZERO);
    pool.createConnection().close();

    node.close();

    await().atMost(PATIENCE).until(() -> pool.getIdleConnections() == 0 && links().isEmpty());
  }

  @Test
  void closingFailsABorrowerThatIsWaitingForANode() throws Exception {
    pool.setConnectionFactory(node.factory("initialConnectAttempts=-1"));
    node.close();
    java.util.concurrent.FutureTask<Boolean> borrowing =
        new java.util.concurrent.FutureTask<>(
            () -> {
              assertThatThrownBy(pool::createConnection).hasMessageContaining("pool is closed");
              return Thread.interrupted();
            });
    Thread borrower = new Thread(borrowing);
    borrower.start();
    await().atMost(PATIENCE).until(() -> borrower.getState() == Thread.State.TIMED_WAITING);

    pool.close();

    assertThat(borrowing.get()).as("left interrupted").isFalse();
  }

  @Test
  void anIdleLinkGivesUpItsClientIdToAnotherLogin() throws Exception {
    pool.setConnectionFactory(node.factory("clientID=till"));
    pool.createConnection().close();

    try (Connection other = pool.createConnection("ann", "")) {
      assertThat(other.getClientID()).isEqualTo("till");
    }
  }

  @Test
  void aBorrowerIsNotGivenADeadConnection() throws Exception {
    pool.setConnectionFactory(node.factory("reconnectAttempts=0"));
    pool.createConnection().close();
    Thread link = links().iterator().next();

    try (Node again = restart()) {
      link.join(PATIENCE.toMillis());
      send("a");

      assertThat(receive()).isEqualTo("a");
    }
  }

  @Test
  void aFailureIsToldOnlyToTheBorrowerOfTheMomentWhoMayCloseFromItsListener() throws Exception {
    pool.setConnectionFactory(node.factory("reconnectAttempts=0"));
    List<String> told = new CopyOnWriteArrayList<>();
    try (Connection earlier = pool.createConnection()) {
      earlier.setExceptionListener(failure -> told.add("earlier"));
    }
    JMSContext current = pool.createContext();
    current.setExceptionListener(
        failure -> {
          current.close();
          told.add("current");
        });

    node.close();

    await().atMost(PATIENCE).until(() -> !told.isEmpty());
    assertThat(told).containsExactly("current");
    assertThat(pool.getActiveConnections() + pool.getIdleConnections()).isZero();
  }

  @Test
  void aBorrowedConnectionReconnects() throws Exception {
    try (JMSContext context = pool.createContext();
        Node again = restart()) {
      context.createProducer().send(QUEUE, "a");

      assertThat(context.createConsumer(QUEUE).receive(PATIENCE.toMillis())).isNotNull();
    }
  }

  @Test
  void aFailureToConnectIsPassedOnAndTakesNoPlace() throws Exception {
    pool.setMaxWait(Duration.ZERO);
    node.close();
    assertThatThrownBy(pool::createConnection)
        .isInstanceOf(JMSException.class)
        .hasMessageContaining(URI.create(node.url()).getAuthority());

    try (Node again = restart()) {
      send("a");
      assertThat(receive()).isEqualTo("a");
    }
  }

  @Test
  void aConnectionThatStaysIdleIsClosedButNotOneThatIsBorrowed() throws Exception {
    pool.setMaxConnections(2);
    pool.setIdleTimeout(Duration.ofMillis(1));
    WeftConnection held = (WeftConnection) pool.createConnection();
    pool.createConnection().close();

    await().atMost(PATIENCE).until(() -> pool.getIdleConnections() == 0 && links().size() == 1);
    assertThat(held.isUsable()).isTrue();
  }

  @Test
  void closingThePoolClosesEveryConnectionAndLeavesNoThread() throws Exception {
    pool.setMaxConnections(2);
    WeftConnection held = (WeftConnection) pool.createConnection();
    held.createSession().createConsumer(QUEUE).setMessageListener(message -> {});
    held.start();
    send("a");
    assertThat(threads("commons-pool")).isNotEmpty();

    pool.close();

    assertThat(held.isUsable()).isFalse();
    assertThat(links()).isEmpty();
    assertThatThrownBy(pool::createConnection).hasMessageContaining("pool is closed");
    node.close();
    await().atMost(PATIENCE).until(() -> threads("weft").isEmpty());
    await().atMost(PATIENCE).until(() -> threads("commons-pool").isEmpty());
  }

  @Test
  void aListenerMayCloseThePoolAndItsOwnConnectionEndsWhenItIsGivenBack() throws Exception {
    send("a");
    CompletableFuture<Void> closed = new CompletableFuture<>();
    try (JMSContext context = pool.createContext()) {
      context
          .createConsumer(QUEUE)
          .setMessageListener(
              message -> {
                pool.close();
                closed.complete(null);
              });
      assertThat(closed).succeedsWithin(PATIENCE);

      assertThatThrownBy(pool::createConnection).hasMessageContaining("pool is closed");
    }

    assertThat(links()).isEmpty();
  }

  @Test
  void aPoolThatIsClosedUnusedStaysClosed() {
    pool.close();

    assertThatThrownBy(pool::createContext).hasMessageContaining("pool is closed");
  }

  @Test
  void noJmxBeanIsRegistered() throws Exception {
    pool.createConnection().close();

    assertThat(
            ManagementFactory.getPlatformMBeanServer()
                .queryNames(new ObjectName("org.apache.commons.pool2:*"), null))
        .isEmpty();
  }
}

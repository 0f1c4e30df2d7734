package io.weft.it.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.jms.pool.WeftPooledConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The bound, the wait, and the keeping apart of users. */
class PoolLimitsTest extends PoolFixture {
  private static <T> Future<T> inBackground(Callable<T> task) {
    FutureTask<T> future = new FutureTask<>(task);
    new Thread(future).start();
    return future;
  }

  @Test
  void anExhaustedPoolNamesItsLimitWhoeverAsks() throws Exception {
    pool.setMaxConnections(2);
    pool.setMaxWait(Duration.ofMillis(20));
    pool.createConnection("ann", "a");
    pool.createConnection("bob", "b");

    assertThatThrownBy(() -> pool.createConnection("cat", "secret"))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("maxConnections is 2", "20 ms (maxWait)")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(pool::createContext).isInstanceOf(ResourceAllocationRuntimeException.class);
    assertThat(pool.getActiveConnections()).isEqualTo(2);
  }

  @Test
  void aWaiterGetsThePlaceThatAnotherUserGivesBack() throws Exception {
    Connection held = pool.createConnection("ann", "a");
    Future<Connection> waiter = inBackground(() -> pool.createConnection("bob", "b"));
    await().atMost(PATIENCE).until(() -> pool.getWaitingBorrowers() == 1);

    held.close();

    assertThat(waiter).succeedsWithin(PATIENCE);
    assertThat(links()).hasSize(1);
    assertThat(pool.getWaitingBorrowers()).isZero();
  }

  @Test
  void closingThePoolFailsItsWaiters() throws Exception {
    pool.setMaxWait(Duration.ofSeconds(Long.MAX_VALUE));
    pool.createConnection();
    List<Future<Connection>> waiters =
        List.of(inBackground(pool::createConnection), inBackground(pool::createConnection));
    await().atMost(PATIENCE).until(() -> pool.getWaitingBorrowers() == 2);

    pool.close();

    for (Future<Connection> waiter : waiters) {
      assertThat(waiter).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("closed");
    }
  }

  @Test
  void anInterruptEndsTheWaitAndIsKept() throws Exception {
    pool.createConnection();
    Thread.currentThread().interrupt();

    assertThatThrownBy(pool::createConnection).hasMessageContaining("Interrupted");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aLinkIsLentOnlyForTheUserAndPasswordThatOpenedIt() throws Exception {
    pool.setMaxConnections(10);
    for (int round = 0; round < 2; round++) {
      pool.createConnection().close();
      pool.createConnection("ann", "a").close();
      pool.createQueueConnection("ann", "b").close();
      pool.createTopicConnection("bob", "a").close();
      pool.createContext("ann", null).close();

      assertThat(pool.getIdleConnections()).isEqualTo(5);
    }
  }

  @Test
  void aChangeOfTheFactorysUserOrPasswordIsObeyed() throws Exception {
    pool.setMaxConnections(10);
    pool.createConnection().close();

    pool.getConnectionFactory().setUser("ann");
    pool.createConnection().close();
    pool.getConnectionFactory().setPassword("a");
    pool.createConnection().close();

    assertThat(pool.getIdleConnections()).isEqualTo(3);
  }

  @Test
  void manyThreadsOfSeveralUsersStayWithinTheBoundAndLoseNothing() throws Exception {
    pool.setMaxConnections(3);
    List<Future<Integer>> peaks = new ArrayList<>();
    for (int thread = 0; thread < 8; thread++) {
      String user = "user" + thread % 2;
      peaks.add(inBackground(() -> sendAndWatch(user)));
    }

    for (Future<Integer> peak : peaks) {
      assertThat(peak.get()).isBetween(1, 3);
    }
    assertThat(links()).hasSizeBetween(1, 3);
    try (JMSContext context = pool.createContext()) {
      Enumeration<?> all = context.createBrowser(QUEUE).getEnumeration();
      assertThat(Collections.list(all)).hasSize(8 * 25);
    }
  }

  private int sendAndWatch(String user) {
    int peak = 0;
    for (int i = 0; i < 25; i++) {
      try (JMSContext context = pool.createContext(user, "password")) {
        context.createProducer().send(QUEUE, "m");
        peak = Math.max(peak, pool.getActiveConnections());
      }
    }
    return peak;
  }

  @Test
  void aBadSessionModeBorrowsNothing() {
    assertThatThrownBy(() -> pool.createContext(7)).isInstanceOf(JMSRuntimeException.class);
    assertThat(pool.getActiveConnections()).isZero();
  }

  @Test
  void aBeanContainerSetsTheFactoryAfterwards() throws Exception {
    try (WeftPooledConnectionFactory bean = new WeftPooledConnectionFactory()) {
      assertThatThrownBy(bean::createConnection).hasMessageContaining("setConnectionFactory");

      bean.setConnectionFactory(node.factory());
      bean.createConnection().close();

      assertThat(bean.getMaxConnections()).isEqualTo(16);
      assertThat(bean.getMaxWait()).hasSeconds(30);
      assertThat(bean.getIdleTimeout()).hasMinutes(5);
    }
  }

  @Test
  void aSettingThatIsOutOfRangeOrTooLateIsRefusedByName() throws Exception {
    assertThatThrownBy(() -> pool.setMaxConnections(0)).hasMessageContaining("maxConnections");
    assertThatThrownBy(() -> pool.setMaxWait(Duration.ofMillis(-1)))
        .hasMessageContaining("maxWait");
    assertThatThrownBy(() -> pool.setIdleTimeout(null)).hasMessageContaining("idleTimeout");
    assertThatThrownBy(() -> pool.setConnectionFactory(null))
        .hasMessageContaining("connectionFactory");

    pool.createConnection().close();

    assertThatThrownBy(() -> pool.setMaxConnections(2))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("maxConnections before");
  }
}

package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.client.Provider;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.NoInitialContextException;
import javax.naming.ServiceUnavailableException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ActivationTest extends AdapterFixture {
  private static final String ORDERS = "destination=orders";
  private static final String DURABLE = "destination=news;subscriptionDurability=Durable;";

  private final Bean bean = new Bean(true);
  private final Bean second = new Bean(true);
  private final CountDownLatch release = new CountDownLatch(1);

  private static <T> Future<T> inBackground(Callable<T> call) {
    FutureTask<T> task = new FutureTask<>(call);
    new Thread(task).start();
    return task;
  }

  private Future<?> deactivate(WeftActivationSpec spec) {
    return inBackground(Executors.callable(() -> server.adapter.endpointDeactivation(bean, spec)));
  }

  @Test
  void beansWithNoClassAreToldApartByTheirActivationNames() throws Exception {
    bean.endpointClass = null;
    second.endpointClass = null;
    second.activationName = "other";
    server.activate(bean, "destination=news", "subscriptionDurability=Durable");
    server.activate(second, "destination=news", "subscriptionDurability=Durable");

    send(news, "a");

    assertThat(bean.nextText()).isEqualTo("a");
    assertThat(second.nextText()).isEqualTo("a");
  }

  @Test
  void aBeanWithNoClassAndNoNameNeedsANameOnlyForASubscription() throws Exception {
    bean.endpointClass = null;
    bean.activationName = null;

    assertThatThrownBy(
            () -> server.activate(bean, "destination=news", "subscriptionDurability=Durable"))
        .hasMessageContaining("set subscriptionName");
    server.activate(bean, ORDERS);
    send(orders, "a");
    assertThat(bean.nextText()).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deactivationEndsThoughADeliveryWaitsForALostNode(boolean insideTheBean) throws Exception {
    int port = Server.freePort();
    bean.body = message -> release.await();
    bean.ending = Transaction::rollback;
    try {
      WeftActivationSpec spec;
      try (WeftConnectionFactory node = nodeOn(port);
          JMSContext context = node.createContext()) {
        spec =
            server.activate(
                bean,
                ORDERS,
                "maxSession=1",
                "url=tcp://127.0.0.1:" + port + "?reconnectAttempts=-1");
        context.createProducer().send(orders, "a");
        bean.next();
      }
      if (!insideTheBean) {
        release.countDown();
      }
      deactivate(spec).get(30, TimeUnit.SECONDS);
    } finally {
      release.countDown();
    }
    await().until(() -> bean.endpoints.get() == 0);
  }

  @Test
  void deactivationLetsASlowBeanCommit() throws Exception {
    bean.body = message -> release.await();
    WeftActivationSpec spec = server.activate(bean, ORDERS);
    send(orders, "slow");
    bean.next();
    Future<?> deactivation = deactivate(spec);
    try {
      assertThatThrownBy(
              () -> deactivation.get(Provider.PATIENCE_MILLIS + 500, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
    } finally {
      release.countDown();
    }
    deactivation.get(30, TimeUnit.SECONDS);
    assertThat(drain(orders)).isEmpty();
  }

  @Test
  void anActivationThatTheAdapterStopsUnderFailsAndTakesNothing() throws Exception {
    CountDownLatch connecting = new CountDownLatch(1);
    MessageEndpointFactory beans =
        Server.fake(
            MessageEndpointFactory.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("isDeliveryTransacted")) {
                connecting.countDown();
                release.await(30, TimeUnit.SECONDS);
              }
              return method.invoke(bean, arguments);
            });
    WeftActivationSpec spec = Server.configure(new WeftActivationSpec(), ORDERS);
    Future<?> activation =
        inBackground(
            () -> {
              server.adapter.endpointActivation(beans, spec);
              return null;
            });
    connecting.await();
    server.adapter.stop();
    release.countDown();

    assertThatThrownBy(activation::get).hasMessageContaining("not running");
    send(orders, "a");
    assertThat(drain(orders)).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource({
    "maxSession=1,maxSession=1",
    "subscriptionName=all,subscriptionName=all",
    "subscriptionName=all;clientId=shop,subscriptionName=all;clientId=shop",
    "subscriptionName=all;shareSubscriptions=true,subscriptionName=all",
    "subscriptionName=all,subscriptionName=all;shareSubscriptions=true"
  })
  void aDurableSubscriptionHasOneBeanAtATime(String one, String other) throws Exception {
    WeftActivationSpec first = server.activate(bean, (DURABLE + one).split(";"));
    assertThatThrownBy(() -> server.activate(second, (DURABLE + other).split(";")))
        .isInstanceOf(InvalidPropertyException.class)
        .hasMessageContaining("Another bean has the durable subscription");

    server.adapter.endpointDeactivation(bean, first);
    server.activate(second, (DURABLE + other).split(";"));
    send(news, "a");
    assertThat(second.nextText()).isEqualTo("a");
  }

  @Test
  void aNameMayBeUsedAgainWithAnotherClientIdOrNode() throws Exception {
    server.activate(new Bean(true), (DURABLE + "url=" + url + "-other").split(";"));
    server.activate(bean, DURABLE.split(";"));
    server.activate(second, (DURABLE + "clientId=shop").split(";"));
    send(news, "a");
    assertThat(List.of(bean.nextText(), second.nextText())).containsOnly("a");
  }

  @Test
  void aClientIdInTheAdaptersUrlGoesOnlyToTheDurableBean() throws Exception {
    Bean third = new Bean(true);
    String[] sharing = (DURABLE + "subscriptionName=all;shareSubscriptions=true").split(";");
    try (Server named = new Server(url + "?clientID=shop")) {
      WeftActivationSpec spec = named.activate(bean, DURABLE.split(";"));
      named.activate(second, sharing);
      named.activate(new Bean(true), sharing);
      named.activate(third, ORDERS);
      try (JMSContext pooled = named.factory(pool).createContext()) {
        pooled.createProducer().send(news, "a").send(orders, "a");
      }
      assertThat(List.of(bean.nextText(), third.nextText())).containsOnly("a");
      await()
          .until(
              () -> {
                send(news, "more");
                return !second.seen.isEmpty();
              });
      assertThatThrownBy(() -> new WeftConnectionFactory(url + "?clientID=shop").createConnection())
          .isInstanceOf(jakarta.jms.InvalidClientIDException.class);
      XAResource recovery = named.adapter.getXAResources(new ActivationSpec[] {spec})[0];
      assertThat(recovery.recover(XAResource.TMSTARTRSCAN)).isNotNull();
    }
  }

  @Test
  void aLookupThatFailsIsNotTakenForAQueuesName() throws Exception {
    Bindings.BOUND.put("jms/orders", new ServiceUnavailableException());
    server.activate(bean, "destination=jms/orders");
    Bindings.BOUND.put("jms/orders", orders);
    send(orders, "a");
    assertThat(bean.nextText()).isEqualTo("a");
  }

  @Test
  void anUnboundNameThatLooksLikeJndisIsWaitedFor() throws Exception {
    java.util.logging.Logger log = java.util.logging.Logger.getLogger("io.weft.ra");
    List<String> lines = new CopyOnWriteArrayList<>();
    log.setFilter(line -> lines.add(line.getLevel() + " " + line.getMessage()));
    try {
      server.activate(bean, "destination=jms/orders");
      // The warning comes from the thread that keeps trying.
      await()
          .untilAsserted(
              () ->
                  assertThat(lines)
                      .anyMatch(
                          line ->
                              line.startsWith("WARNING") && line.contains("set useJNDI to false")));
    } finally {
      log.setFilter(null);
    }
    send(outside.createQueue("jms/orders"), "by its own name");
    send(orders, "by JNDI");
    Bindings.BOUND.put("jms/orders", orders);
    assertThat(bean.nextText()).isEqualTo("by JNDI");

    server.activate(second, "destination=jms/orders", "useJNDI=false");
    assertThat(second.nextText()).isEqualTo("by its own name");
  }

  @Test
  void aPlainNameIsTheQueuesOwnHoweverJndiSaysThatItLacksIt() throws Exception {
    // Payara wraps the exception that says so, and a plain JVM has no JNDI.
    Bindings.BOUND.put("orders", new NamingException().initCause(new NameNotFoundException()));
    Bindings.BOUND.put("other", new NoInitialContextException());
    server.activate(bean, ORDERS);
    server.activate(second, "destination=other");

    send(orders, "a");
    send(outside.createQueue("other"), "b");

    assertThat(bean.nextText()).isEqualTo("a");
    assertThat(second.nextText()).isEqualTo("b");
  }

  @Test
  void aFactoryThatIsNotBoundYetHoldsUpOnlyItsOwnRecovery() throws Exception {
    ActivationSpec late =
        Server.configure(new WeftActivationSpec(), "connectionFactoryLookup=late");
    XAResource[] resources =
        server.adapter.getXAResources(new ActivationSpec[] {late, new WeftActivationSpec()});

    assertThat(resources[1].recover(XAResource.TMSTARTRSCAN)).isEmpty();
    assertThatThrownBy(() -> resources[0].recover(XAResource.TMSTARTRSCAN))
        .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL);
    Bindings.BOUND.put("late", factory);
    assertThat(resources[0].recover(XAResource.TMSTARTRSCAN)).isEmpty();
  }
}

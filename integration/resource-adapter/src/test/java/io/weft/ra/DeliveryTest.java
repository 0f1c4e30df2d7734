package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.resource.spi.ActivationSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryTest extends AdapterFixture {
  private static final String ORDERS = "destination=orders";

  private final Bean bean = new Bean(true);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBeanGetsEachMessageOnceOnTheServersThreads(boolean transacted) throws Exception {
    Bean receiver = new Bean(transacted);
    WeftActivationSpec spec = server.activate(receiver, ORDERS);
    String[] texts = IntStream.range(0, 200).mapToObj(String::valueOf).toArray(String[]::new);
    send(orders, texts);
    await().until(() -> receiver.seen.size() >= texts.length);
    server.adapter.endpointDeactivation(receiver, spec);

    assertThat(receiver.seen)
        .extracting(each -> each.getBody(String.class))
        .containsExactlyInAnyOrder(texts);
    assertThat(receiver.threads).containsExactly(Server.WORK_THREAD);
    assertThat(receiver.endpoints).hasValue(0);
    assertThat(drain(orders)).isEmpty();
  }

  @Test
  void aRollbackRedeliversAndAtLastDeadLetters() throws Exception {
    bean.ending = Transaction::rollback;
    server.activate(bean, ORDERS);
    send(orders, "poison");
    assertThat(outside.createConsumer(outside.createQueue("DLQ")).receive(30_000)).isNotNull();
    assertThat(bean.seen)
        .extracting(each -> each.getIntProperty("JMSXDeliveryCount"))
        .containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageWhoseBeanThrowsComesAgain(boolean transacted) throws Exception {
    Bean thrower = new Bean(transacted);
    thrower.body =
        message -> {
          if (!message.getJMSRedelivered()) {
            throw new IOException("The first try fails");
          }
        };
    server.activate(thrower, ORDERS, "acknowledgeMode=Dups-ok-acknowledge");
    send(orders, "a");
    assertThat(thrower.next().getJMSRedelivered()).isFalse();
    assertThat(thrower.next().getJMSRedelivered()).isTrue();
  }

  @Test
  void aDeliveryThatTheServerRefusesIsNotCounted() throws Exception {
    bean.refusals.set(1);
    server.activate(bean, ORDERS, "maxSession=1");
    send(orders, "a");
    assertThat(bean.next().getIntProperty("JMSXDeliveryCount")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxSession=3", "maxSessions=3"})
  void maxSessionIsHowManyDeliveriesRunAtOnce(String property) throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    bean.body = message -> release.await();
    server.activate(bean, ORDERS, property);
    try {
      send(orders, "a", "b", "c", "d");
      await().until(() -> bean.seen.size() == 3);
      assertThat(drain(orders)).containsExactly("d");
    } finally {
      release.countDown();
    }
  }

  @Test
  void aMessageGroupStaysInOrderAmongManySessions() throws Exception {
    server.activate(bean, ORDERS);
    for (int i = 0; i < 100; i++) {
      outside.createProducer().setProperty("JMSXGroupID", "one").send(orders, "" + i);
    }
    for (int i = 0; i < 100; i++) {
      assertThat(bean.nextText()).isEqualTo("" + i);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deactivatingUnderLoadLosesAndRepeatsNothing(boolean transacted) throws Exception {
    String[] texts = IntStream.range(0, 2000).mapToObj(String::valueOf).toArray(String[]::new);
    send(orders, texts);
    Bean busy = new Bean(transacted);
    WeftActivationSpec spec = server.activate(busy, ORDERS);
    List<String> all = new ArrayList<>(List.of(busy.nextText()));
    server.adapter.endpointDeactivation(busy, spec);

    for (Message each : busy.seen) {
      all.add(each.getBody(String.class));
    }
    JMSConsumer rest = outside.createConsumer(orders);
    for (Message each = rest.receiveNoWait(); each != null; each = rest.receiveNoWait()) {
      assertThat(each.getJMSRedelivered()).isFalse();
      all.add(each.getBody(String.class));
    }
    assertThat(all).containsExactlyInAnyOrder(texts);
  }

  @Test
  void aBeanWaitsForItsNodeAndResumesAfterItsConnectionHasGivenUp() throws Exception {
    int port = Server.freePort();
    server.activate(bean, ORDERS, "url=weft://127.0.0.1:" + port + "?reconnectAttempts=0");
    for (String text : List.of("first", "second")) {
      CountDownLatch committed = new CountDownLatch(1);
      bean.ending =
          transaction -> {
            transaction.commit();
            committed.countDown();
          };
      try (WeftConnectionFactory node = nodeOn(port);
          JMSContext context = node.createContext()) {
        context.createProducer().send(orders, text);
        assertThat(bean.nextText()).isEqualTo(text);
        committed.await();
      }
    }
  }

  @Test
  void recoveryFindsAndSettlesADeliveryThatWasLeftPrepared() throws Exception {
    bean.ending = Transaction::prepare;
    WeftActivationSpec spec = server.activate(bean, ORDERS);
    send(orders, "in doubt");
    bean.next();
    server.adapter.endpointDeactivation(bean, spec);
    assertThat(drain(orders)).isEmpty();

    XAResource[] resources = server.adapter.getXAResources(new ActivationSpec[] {spec, spec});
    assertThat(resources).hasSize(1);
    resources[0].rollback(resources[0].recover(XAResource.TMSTARTRSCAN)[0]);
    assertThat(drain(orders)).containsExactly("in doubt");
  }

  @Test
  void aRecoveryResourceOutlivesOutagesButNotItsAdapter() throws Exception {
    int port = Server.freePort();
    ActivationSpec spec =
        Server.configure(
            new WeftActivationSpec(), "url=tcp://127.0.0.1:" + port + "?reconnectAttempts=0");
    XAResource resource = server.adapter.getXAResources(new ActivationSpec[] {spec})[0];
    for (int round = 0; round < 2; round++) {
      assertThatThrownBy(() -> resource.recover(XAResource.TMSTARTRSCAN))
          .hasFieldOrPropertyWithValue("errorCode", XAException.XAER_RMFAIL);
      try (WeftConnectionFactory node = nodeOn(port)) {
        assertThat(resource.recover(XAResource.TMSTARTRSCAN)).as("%s", node).isEmpty();
      }
    }
    server.adapter.stop();
    assertThatThrownBy(() -> resource.recover(XAResource.TMSTARTRSCAN))
        .hasMessageContaining("stopped");
  }
}

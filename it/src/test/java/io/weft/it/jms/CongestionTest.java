package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnection;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import io.weft.jms.congestion.Congestion;
import io.weft.jms.congestion.SubscriberLag;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Congestion, as the subscriber's and the publisher's applications see it. */
class CongestionTest extends OverEveryScheme {
  private static Inbox<Congestion> watch(Connection connection) throws JMSException {
    Inbox<Congestion> reports = new Inbox<>();
    ((WeftConnection) connection).setCongestionListener(reports::add);
    return reports;
  }

  private static Congestion next(Inbox<Congestion> reports, Predicate<Congestion> wanted)
      throws Exception {
    Congestion report = reports.next();
    while (!wanted.test(report)) {
      report = reports.next();
    }
    return report;
  }

  private static SubscriberLag awaitLag(Inbox<Congestion> reports, long messages) throws Exception {
    return next(
            reports,
            report ->
                report.getSubscribers().stream().anyMatch(lag -> lag.getMessages() == messages))
        .getSubscribers()
        .get(0);
  }

  @Test
  void bothEndsSeeALagBeforeAnyLapAndSeeItClear() throws Exception {
    WeftConnectionFactory slowFactory = node.factory("clientID=screen");
    Connection slowConnection = closing(slowFactory.createConnection());
    slowConnection.start();
    MessageConsumer slow = slowConnection.createSession().createConsumer(TOPIC);
    Inbox<Congestion> atPublisher = watch(connection);

    send(TOPIC, numbers(50, 1000));
    receive(slow, 10);

    eventually().until(() -> slowFactory.getMetric(WeftMetric.LAG_MESSAGES) == 40);
    assertThat(slowFactory.getMetric(WeftMetric.LAG_BYTES)).isBetween(40_000L, 50_000L);
    Inbox<Congestion> atSubscriber = watch(slowConnection);
    SubscriberLag own = awaitLag(atSubscriber, 40);
    SubscriberLag other = awaitLag(atPublisher, 40);
    assertThat(List.of(own.isOwn(), other.isOwn())).containsExactly(true, false);
    assertThat(other.getId()).isEqualTo(own.getId());
    assertThat(other.getTopicName() + " " + other.getClientID()).isEqualTo("prices screen");
    assertThat(other.getMillis()).isGreaterThan(1000);
    assertThat(other.getSpilledBytes()).isZero();

    receive(slow, 40);

    next(atPublisher, Congestion::isClear);
    next(atSubscriber, Congestion::isClear);
    eventually().until(() -> slowFactory.getMetric(WeftMetric.LAG_MILLIS) == 0);
  }

  @Test
  @NodeWith("ringSize=16KiB")
  void aSubscriberThatNeverReadsShowsInItsMetricsAndItsSpillIsCounted() throws Exception {
    // On RDMA messages can come with their notices, as far as the window has room.
    WeftConnectionFactory slowFactory = node.factory("consumerWindowSize=4096");
    Connection slowConnection = closing(slowFactory.createConnection());
    slowConnection.start();
    MessageConsumer slow = slowConnection.createSession().createConsumer(TOPIC);

    send(TOPIC, numbers(100, 1000));

    eventually().until(() -> slowFactory.getMetric(WeftMetric.LAG_MESSAGES) == 100);
    Inbox<Congestion> reports = watch(slowConnection);
    assertThat(awaitLag(reports, 100).getSpilledBytes()).isBetween(80_000L, 120_000L);
    receive(slow, 100);
    assertThat(next(reports, report -> report.getLaps() > 0).getSpills()).isOne();
    assertThat(slowFactory.getMetric(WeftMetric.MESSAGES_MISSED)).isZero();
  }

  @Test
  @NodeWith("memoryLimit=64KiB")
  void aSendThatWaitsForCreditIsReportedUntilItGoesOn() throws Exception {
    Inbox<Congestion> reports = watch(connection);
    List<String> texts = numbers(200, 2000);
    Background<Boolean> sending =
        Background.start(
            () -> {
              send(QUEUE, texts);
              return true;
            });

    next(reports, report -> report.getStalledSends() == 1);
    assertThat(factory.getMetric(WeftMetric.CREDIT_STALLS)).isPositive();

    assertThat(receive(elsewhere().createConsumer(QUEUE), texts.size())).isEqualTo(texts);
    assertThat(sending.result()).isTrue();
    next(reports, Congestion::isClear);
  }

  @Test
  void aListenerMayCloseItsConnectionAndItsThreadEnds() throws Exception {
    Connection watched = connect();
    watched.createSession().createConsumer(TOPIC);
    Inbox<Thread> threads = new Inbox<>();
    ((WeftConnection) watched)
        .setCongestionListener(
            report -> {
              org.junit.jupiter.api.Assertions.assertDoesNotThrow(watched::close);
              threads.add(Thread.currentThread());
            });

    send(TOPIC, "unread");

    Thread thread = threads.next();
    eventually().until(() -> !thread.isAlive());
    assertIllegalState(() -> ((WeftConnection) watched).setCongestionListener(null));
  }

  @Test
  void whatNoLocalHidesIsCounted() throws Exception {
    MessageConsumer subscriber = session.createConsumer(TOPIC, null, true);

    send(TOPIC, "own", "own too");

    assertThat(drain(subscriber)).isEmpty();
    assertThat(factory.getMetric(WeftMetric.MESSAGES_HIDDEN)).isEqualTo(2);
  }
}

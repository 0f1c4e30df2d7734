package io.weft.it.durability;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Cable;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A link of 40 kB/s, on which a transfer takes longer than both time-outs. Its socket buffers take
 * all of the transfer at once, so pings and calls wait behind it.
 */
@Tag("waiting")
class SlowLinkTest extends DurableFixture {
  private static final String LARGE = "x".repeat(400_000);

  private Cable cable;
  private Connection connection;

  @BeforeEach
  void connectThroughCable() throws Exception {
    start();
    cable = cable();
    connection =
        connect(cable.url(), "connectionTTL=3000", "callTimeout=3000", "reconnectAttempts=0");
  }

  private void slowDown(Cable.Way way) {
    cable.ration(way);
    ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    own(clock::shutdownNow);

    clock.scheduleAtFixedRate(() -> cable.allowAtMost(way, 8192), 0, 200, MILLISECONDS);
  }

  @Test
  void aLargeSendFinishes() throws Exception {
    slowDown(Cable.Way.TO_NODE);

    send(connection.createSession(), QUEUE, LARGE);

    assertThat(drain(QUEUE)).containsExactly(LARGE);
  }

  @Test
  void aCommitBehindManySmallSendsFinishes() throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = transacted.createProducer(QUEUE);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    slowDown(Cable.Way.TO_NODE);

    for (int i = 0; i < 400; i++) {
      producer.send(transacted.createTextMessage("x".repeat(1000)));
    }
    transacted.commit();

    assertThat(drain(QUEUE)).hasSize(400);
  }

  @Test
  void aLargeDeliveryFinishes() throws Exception {
    send(QUEUE, LARGE);
    slowDown(Cable.Way.TO_CLIENT);

    assertThat(text(next(connection.createSession().createConsumer(QUEUE)))).isEqualTo(LARGE);
  }
}

package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Cable;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a plain subscriber is told of an outage. */
class SubscriberGapTest extends DurableFixture {
  private static final String MISSED = "JMS_WeftMissed";

  private final java.util.logging.Logger log = java.util.logging.Logger.getLogger("io.weft");
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private Cable cable;
  private WeftConnectionFactory factory;
  private Session session;
  private MessageConsumer subscriber;
  private MessageConsumer other;

  @BeforeEach
  void subscribeBehindACable() throws Exception {
    Handler handler =
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            lines.add(record.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {
            log.removeHandler(this);
          }
        };
    log.addHandler(handler);
    own(handler::close);
    start("ringSize=4096");
    cable = cable();
    factory = factory(cable.url());
    session = connect(factory).createSession();
    subscriber = session.createConsumer(TOPIC);
    // Another subscriber keeps the topic's log, and so its numbering, alive.
    other = session().createConsumer(TOPIC);
    send(TOPIC, "before");
    assertThat(next(subscriber).propertyExists(MISSED)).isFalse();
  }

  private Message nextAfterTheOutage() throws JMSException {
    cable.mend();
    send(session, TOPIC, "after", "later");
    Message message = next(subscriber);
    assertThat(text(message)).isEqualTo("after");
    assertThat(next(subscriber).propertyExists(MISSED)).isFalse();
    return message;
  }

  @Test
  void itIsToldHowManyItMissed() throws Exception {
    cable.unplug();
    String large = "x".repeat(100_000);
    send(TOPIC, large, large, large);
    // Now nobody needs those three.
    session().createConsumer(TOPIC);
    other.close();

    assertThat(nextAfterTheOutage().getLongProperty(MISSED)).isEqualTo(3);
    assertThat(factory.getSubscriberGaps()).isEqualTo(1);
    assertThat(lines).anyMatch(line -> line.contains("missed 3 messages"));
  }

  @Test
  void afterARestartItIsToldThatItMayHaveMissedSome() throws Exception {
    cable.unplug();
    restart();

    assertThat(nextAfterTheOutage().getLongProperty(MISSED)).isEqualTo(-1);
    assertThat(factory.getSubscriberGaps()).isEqualTo(1);
    assertThat(lines).anyMatch(line -> line.contains("may have missed"));
  }

  @Test
  void itCatchesUpAndIsToldNothingIfTheNodeStillHasTheMessages() throws Exception {
    cable.unplug();
    send(TOPIC, "meanwhile");
    cable.mend();

    Message message = next(subscriber);
    assertThat(text(message)).isEqualTo("meanwhile");
    assertThat(message.propertyExists(MISSED)).isFalse();
    assertThat(factory.getSubscriberGaps()).isZero();
  }
}

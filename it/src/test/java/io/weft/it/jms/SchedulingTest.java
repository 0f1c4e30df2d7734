package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Priority, expiry and delivery delay. */
class SchedulingTest extends OverEveryScheme {
  private static final long NEVER = 600_000;

  @Test
  void aQueueDeliversByPriorityAndThenInOrder() throws Exception {
    for (String text : List.of("4a", "0a", "9a", "4b", "9b", "5a")) {
      sender.send(QUEUE, message(text), DeliveryMode.PERSISTENT, text.charAt(0) - '0', 0);
    }

    assertThat(drain(QUEUE)).containsExactly("9a", "9b", "5a", "4a", "4b", "0a");
  }

  @Test
  void anExpiredMessageMovesToTheExpiryQueueThoughNobodyConsumes() throws Exception {
    Message brief = message("brief");
    sender.send(QUEUE, message("lasting"), DeliveryMode.PERSISTENT, 4, NEVER);
    sender.send(QUEUE, brief, DeliveryMode.PERSISTENT, 4, 20);

    Message expired = receive(session.createConsumer(EXPIRY_QUEUE));

    assertThat(text(expired)).isEqualTo("brief");
    assertThat(expired.getJMSExpiration()).isZero();
    assertThat(expired.getStringProperty("_AMQ_ORIG_ADDRESS")).isEqualTo("orders");
    assertThat(expired.getLongProperty("_AMQ_ACTUAL_EXPIRY"))
        .isGreaterThanOrEqualTo(brief.getJMSExpiration());
    assertThat(drain(QUEUE)).containsExactly("lasting");
  }

  @OnQueueAndTopic
  void aMessageThatExpiresOnItsWayToAConsumerIsNotHandedOver(Destination destination)
      throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    send(destination, numbers(100));
    Message brief = message("brief");
    sender.send(destination, brief, DeliveryMode.PERSISTENT, 4, 100);
    send(destination, "lasting");
    receive(consumer, 100);

    awaitClockPast(brief.getJMSExpiration());

    assertThat(drain(consumer)).containsExactly("lasting");
    MessageConsumer expired = session.createConsumer(EXPIRY_QUEUE);
    if (destination instanceof Queue) {
      assertThat(receive(expired, 1)).containsExactly("brief");
    }
    assertThat(drain(expired)).isEmpty();
  }

  @OnQueueAndTopic
  void aDelayedMessageComesNoSoonerThanItsTimeAndHoldsUpNoOther(Destination destination)
      throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    sender.setDeliveryDelay(NEVER);
    send(destination, "never");
    sender.setDeliveryDelay(0);
    send(destination, "at once");
    sender.setDeliveryDelay(80);
    send(destination, "soon");

    assertThat(receive(consumer, 1)).containsExactly("at once");
    Message delayed = receive(consumer);

    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(delayed.getJMSDeliveryTime());
    assertThat(text(delayed)).isEqualTo("soon");
    assertThat(delayed.getJMSDeliveryTime()).isEqualTo(delayed.getJMSTimestamp() + 80);
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @OnQueueAndTopic
  void theScheduledDeliveryPropertyDelaysAMessage(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    long time = System.currentTimeMillis() + 80;

    sender.send(destination, message("never", "_AMQ_SCHED_DELIVERY", time + NEVER));
    sender.send(destination, message("soon", "_AMQ_SCHED_DELIVERY", time));

    assertThat(receive(consumer, 1)).containsExactly("soon");
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(time);
  }

  @Test
  void aDelayedMessageGoesToThoseWhoSubscribedBeforeItWasSent() throws Exception {
    MessageConsumer early = session.createConsumer(TOPIC);
    sender.setDeliveryDelay(100);
    send(TOPIC, "delayed");
    MessageConsumer late = session.createConsumer(TOPIC);
    MessageConsumer lateShared = session.createSharedConsumer(TOPIC, "late");

    assertThat(receive(early, 1)).containsExactly("delayed");
    assertThat(drain(late)).isEmpty();
    assertThat(drain(lateShared)).isEmpty();
  }

  @Test
  void aMessageThatExpiresBeforeItsDeliveryTimeIsNeverDelivered() throws Exception {
    sender.setDeliveryDelay(50);
    sender.send(QUEUE, message("a"), DeliveryMode.PERSISTENT, 4, 10);

    assertThat(receive(session.createConsumer(EXPIRY_QUEUE), 1)).containsExactly("a");
    assertThat(drain(QUEUE)).isEmpty();
  }

  @OnQueueAndTopic
  void theLongestTimesDoNotOverflow(Destination destination) throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);

    sender.send(destination, message("lasting"), DeliveryMode.PERSISTENT, 4, Long.MAX_VALUE);
    sender.setDeliveryDelay(Long.MAX_VALUE);
    send(destination, "never");

    assertThat(text(consumer.receive(Long.MAX_VALUE))).isEqualTo("lasting");
    assertThat(drain(consumer)).isEmpty();
  }
}

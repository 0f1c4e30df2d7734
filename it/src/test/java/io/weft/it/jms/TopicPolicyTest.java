package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.WeftMetric;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What drop and block do about a slow subscriber. {@link SlowSubscriberTest} has spill. */
class TopicPolicyTest extends OverEveryScheme {
  private static final String MISSED = "JMS_WeftMissed";

  /** Takes all up to the last, checks that each gap is told exactly, and returns how many came. */
  private static int receiveWithGaps(MessageConsumer subscriber, List<String> texts)
      throws JMSException {
    int count = 0;
    for (int next = 0; next < texts.size(); next++, count++) {
      Message message = receive(subscriber);
      next += message.propertyExists(MISSED) ? message.getLongProperty(MISSED) : 0;
      assertThat(text(message)).isEqualTo(texts.get(next));
    }
    return count;
  }

  @Test
  @NodeWith({"ringSize=16KiB", "topicPolicies=prices=drop"})
  void underDropALappedSubscriberLearnsExactlyWhatItMissed() throws Exception {
    WeftConnectionFactory slowFactory = node.factory("consumerWindowSize=4096");
    Connection slowConnection = closing(slowFactory.createConnection());
    slowConnection.start();
    MessageConsumer slow = slowConnection.createSession().createConsumer(TOPIC);
    List<String> texts = numbers(300, 300);
    long missed = 0;

    for (int round = 0; round < 3; round++) {
      send(TOPIC, texts);
      missed += texts.size() - receiveWithGaps(slow, texts);
    }

    assertThat(missed).isPositive().isEqualTo(slowFactory.getMetric(WeftMetric.MESSAGES_MISSED));
    assertThat(slowFactory.getMetric(WeftMetric.LAPS)).isGreaterThanOrEqualTo(3);
    assertThat(slowFactory.getMetric(WeftMetric.SPILLS)).isZero();
  }

  @Test
  @NodeWith({"ringSize=4096", "topicPolicies=drop"})
  void underDropASubscriberThatRacesTheWriterIsToldOfEveryGap() throws Exception {
    MessageConsumer racing = elsewhere().createConsumer(TOPIC);
    Random random = new Random(1);
    List<String> texts =
        numbers(1000).stream()
            .map(
                number ->
                    (number + ",").repeat(1 + random.nextInt(random.nextInt(20) == 0 ? 3000 : 100)))
            .toList();
    Background<Integer> receiving = Background.start(() -> receiveWithGaps(racing, texts));

    send(TOPIC, texts);

    assertThat(receiving.result()).isPositive();
  }

  @Test
  @NodeWith({"ringSize=4096", "topicPolicies=drop"})
  void aRedeliveryTellsOfTheSameGap() throws Exception {
    Session transacted = connect().createSession(Session.SESSION_TRANSACTED);
    MessageConsumer slow = transacted.createConsumer(TOPIC);
    send(TOPIC, numbers(100, 300));
    // On RDMA the first messages can come with their notices, ahead of the gap.
    Message afterGap = receive(slow);
    while (!afterGap.propertyExists(MISSED)) {
      transacted.commit();
      afterGap = receive(slow);
    }
    long missed = afterGap.getLongProperty(MISSED);

    transacted.rollback();

    assertThat(receive(slow).getLongProperty(MISSED)).isPositive().isEqualTo(missed);
  }

  @Test
  @NodeWith({"ringSize=4096", "topicPolicies=drop"})
  void underDropAMessageLargerThanTheRingStillArrives() throws Exception {
    MessageConsumer subscriber = elsewhere().createConsumer(TOPIC);

    for (String text : numbers(3, 50_000)) {
      send(TOPIC, text);
      Message message = receive(subscriber);
      assertThat(text(message)).isEqualTo(text);
      assertThat(message.propertyExists(MISSED)).isFalse();
    }
  }

  @Test
  @NodeWith({"ringSize=16KiB", "topicPolicies=prices.gold=spill,prices.*=drop"})
  void theFirstRuleThatCoversASubscriptionDecides() throws Exception {
    Session slow = elsewhere("consumerWindowSize=4096");
    Topic gold = TestNode.topic("prices.gold");
    MessageConsumer exact = slow.createConsumer(gold);
    MessageConsumer covered = slow.createConsumer(TestNode.topic("prices.*"));
    MessageConsumer wider = slow.createConsumer(TestNode.topic("prices.#"));
    List<String> texts = numbers(200, 300);

    send(gold, texts);

    assertThat(receiveWithGaps(exact, texts)).isEqualTo(texts.size());
    assertThat(receiveWithGaps(covered, texts)).isLessThan(texts.size());
    assertThat(receiveWithGaps(wider, texts)).isEqualTo(texts.size());
  }

  @Test
  @NodeWith({"ringSize=16KiB", "spillLimit=0", "topicPolicies=prices=block"})
  void underBlockThePublisherWaitsAndNothingIsLostOrHeldUpElsewhere() throws Exception {
    MessageConsumer slow = elsewhere().createConsumer(TOPIC);
    List<String> texts = numbers(1000, 3000);
    Background<Boolean> publishing =
        Background.start(
            () -> {
              send(TOPIC, texts);
              return true;
            });

    eventually().until(() -> factory.getMetric(WeftMetric.STALLED_SENDS) == 1);
    session.createProducer(QUEUE).send(session.createTextMessage("passes"));
    assertThat(drain(QUEUE)).containsExactly("passes");
    assertThat(publishing.isDone()).isFalse();

    assertThat(receive(slow, texts.size())).isEqualTo(texts);
    assertThat(publishing.result()).isTrue();
  }

  @Test
  @NodeWith({"ringSize=16KiB", "topicPolicies=block"})
  void underBlockASubscriberThatLeavesFreesThePublisher() throws Exception {
    MessageConsumer slow = elsewhere().createConsumer(TOPIC);
    Background<Boolean> leaving =
        Background.start(
            () -> {
              eventually().until(() -> factory.getMetric(WeftMetric.STALLED_SENDS) == 1);
              slow.close();
              return true;
            });

    send(TOPIC, numbers(1000, 3000));

    assertThat(leaving.result()).isTrue();
  }
}

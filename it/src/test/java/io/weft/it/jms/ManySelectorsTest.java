package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two queues get the same messages and the same calls. One's selectors are doubly negated, which
 * means the same but has no keys, so that the node evaluates them for every message.
 */
class ManySelectorsTest {
  private static final List<String> SUBJECTS = List.of("a", "b", "c", "d", "e", "f");
  private static final List<Object> VALUES = List.of("x", "y", "€", 1, 2L, (byte) 2, 1f, 2d, true);
  private static final List<String> TESTS =
      List.of("= 'x'", "= 'y'", "= 1", "= 2", "= 2.0", "= TRUE", "IN ('x', '€')", "<> 'x'");

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void keysChangeNothingOfWhoGetsWhat(long seed) throws Exception {
    try (TestNode node = TestNode.start("vm", "maxDeliveryAttempts=100");
        Connection connection =
            node.factory("consumerWindowSize=0", "receiveGrace=30000").createConnection()) {
      connection.start();
      List<String> plain = play(connection, "plain", seed, text -> "NOT (NOT (" + text + "))");

      assertThat(play(connection, "keyed", seed, text -> text))
          .hasSizeGreaterThan(500)
          .isEqualTo(plain);
    }
  }

  /** Sends, takes, rolls back and replaces consumers at random, and lists the deliveries. */
  private static List<String> play(
      Connection connection, String name, long seed, UnaryOperator<String> wording)
      throws JMSException {
    Random random = new Random(seed);
    Queue queue = TestNode.queue(name);
    Session sending = connection.createSession();
    MessageProducer producer = sending.createProducer(queue);
    Session session = connection.createSession(Session.SESSION_TRANSACTED);
    List<MessageConsumer> consumers = new ArrayList<>();
    List<String> deliveries = new ArrayList<>();
    for (int step = 0, sent = 0; step < 150; step++) {
      for (int i = random.nextInt(30); i > 0; i--) {
        producer.send(
            message(sending, sent++, random), DeliveryMode.PERSISTENT, 4 + random.nextInt(2), 0);
      }
      consumers.add(session.createConsumer(queue, wording.apply(selector(random, 2))));
      if (consumers.size() > 8) {
        consumers.remove(random.nextInt(8)).close();
      }
      take(pick(consumers, random), random.nextInt(60), deliveries);
      if (random.nextInt(4) == 0) {
        session.rollback();
      } else {
        session.commit();
      }
      if (step % 40 == 39) {
        // Emptying the queue has its chunks used again.
        try (MessageConsumer rest = session.createConsumer(queue)) {
          take(rest, sent, deliveries);
          session.commit();
        }
      }
    }
    return deliveries;
  }

  private static void take(MessageConsumer consumer, int most, List<String> deliveries)
      throws JMSException {
    for (int i = 0; i < most && consumer.receiveNoWait() instanceof TextMessage next; i++) {
      deliveries.add(next.getText() + "#" + next.getIntProperty("JMSXDeliveryCount"));
    }
  }

  private static Message message(Session session, int number, Random random) throws JMSException {
    Message message = session.createTextMessage(Integer.toString(number));
    message.setJMSCorrelationID(random.nextBoolean() ? "x" : null);
    for (String subject : SUBJECTS) {
      if (random.nextInt(8) > 0) {
        message.setObjectProperty(subject, pick(VALUES, random));
      }
    }
    return message;
  }

  private static String selector(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 5 : 9)) {
      case 0 -> pick(List.of("JMSCorrelationID = 'x'", "JMSXDeliveryCount = 2"), random);
      case 1, 2, 3, 4 -> pick(SUBJECTS, random) + " " + pick(TESTS, random);
      case 5, 6 -> selector(random, depth - 1) + " AND " + selector(random, depth - 1);
      default -> selector(random, depth - 1) + " OR " + selector(random, depth - 1);
    };
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}

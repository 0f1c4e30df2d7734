package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Message groups that are closed, and their ids used again, beside a backlog of others. */
class GroupClosingTest {
  private static final Queue QUEUE = TestNode.queue("q");

  private record Sent(int number, String group, boolean closes, int priority) {}

  private static void send(JMSContext context, Sent message) {
    JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.setPriority(message.priority()).setProperty("n", message.number());
    if (!message.group().isEmpty()) {
      producer
          .setProperty("JMSXGroupID", message.group())
          .setProperty("JMSXGroupSeq", message.closes() ? -1 : 1);
    }
    producer.send(QUEUE, "");
  }

  /** A pass over the backlog for each close would take hours. */
  @ParameterizedTest
  @ValueSource(ints = {1, 5, Integer.MAX_VALUE})
  void aConsumerBehindAnothersBacklogGetsEveryClosedGroup(int ids) throws Exception {
    try (TestNode node = TestNode.start("vm");
        JMSContext stuck = node.factory("consumerWindowSize=0").createContext();
        JMSContext busy = node.factory().createContext()) {
      for (int i = 0; i < 200_000; i++) {
        send(stuck, new Sent(i, "stuck", false, 4));
      }
      assertThat(stuck.createConsumer(QUEUE).receive(TestNode.PATIENCE_MILLIS)).isNotNull();
      JMSConsumer consumer = busy.createConsumer(QUEUE);
      for (int i = 0; i < 30_000; i++) {
        send(busy, new Sent(i, "g" + i % ids, true, 4));
      }

      for (int i = 0; i < 30_000; i++) {
        assertThat(consumer.receive(TestNode.PATIENCE_MILLIS).getIntProperty("n")).isEqualTo(i);
      }
    }
  }

  /** Each receive must give the first message, by priority, whose group no other consumer has. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void consumersGetWhatAPassOverTheWholeQueueWouldGiveThem(long seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    int groups = 2 + random.nextInt(25);
    int priorities = 1 + random.nextInt(2);
    List<Sent> waiting = new ArrayList<>();
    Map<String, Integer> owners = new HashMap<>();
    try (TestNode node = TestNode.start("vm");
        JMSContext context = node.factory("consumerWindowSize=0").createContext()) {
      List<JMSConsumer> consumers =
          List.of(
              context.createConsumer(QUEUE),
              context.createConsumer(QUEUE),
              context.createConsumer(QUEUE, "n >= 0"));
      for (int step = 0; step < 4000; step++) {
        if (random.nextInt(1000) >= step % 1000) {
          String group = random.nextInt(20) == 0 ? "" : "g" + random.nextInt(groups);
          Sent message = new Sent(step, group, random.nextInt(4) == 0, random.nextInt(priorities));
          send(context, message);
          waiting.add(message);
          continue;
        }
        // The first consumer is slow, so the others pass over its groups.
        int who = random.nextInt(10) == 0 ? 0 : 1 + random.nextInt(2);
        Optional<Sent> due =
            waiting.stream()
                .filter(each -> owners.getOrDefault(each.group(), who) == who)
                .min(
                    Comparator.comparingInt((Sent each) -> -each.priority())
                        .thenComparingInt(Sent::number));
        Message got = consumers.get(who).receiveNoWait();
        assertThat(got == null ? -1 : got.getIntProperty("n"))
            .as("step %d", step)
            .isEqualTo(due.map(Sent::number).orElse(-1));
        due.ifPresent(
            message -> {
              waiting.remove(message);
              owners.compute(
                  message.group(),
                  (group, owner) -> message.closes() || group.isEmpty() ? null : who);
            });
      }
    }
  }
}

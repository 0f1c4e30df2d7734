package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.metric.ProcessMetric;
import io.weft.it.TestNode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("rdma")
class IdleRingTest {
  @Test
  void anIdleRingIsUnpinnedAndPinnedAgainWhenItIsBusyAndNothingIsMissed() throws Exception {
    Kernel.awaitIdle();
    try (TestNode node = TestNode.start("rdma", "ringSize=1MiB", "ringIdleTimeout=2000");
        JMSContext context = node.factory().createContext()) {
      long unsubscribed = ProcessMetric.PINNED_BYTES.get();
      long givenBack = ProcessMetric.RINGS_GIVEN_BACK.get();
      Topic topic = context.createTopic("quiet");
      JMSConsumer subscriber = context.createConsumer(topic);
      AtomicInteger number = new AtomicInteger();

      for (int round = 1; round <= 2; round++) {
        await()
            .pollInSameThread()
            .atMost(Rig.PATIENCE)
            .until(
                () -> {
                  String text = "" + number.incrementAndGet();
                  context.createProducer().send(topic, text);
                  assertThat(subscriber.receiveBody(String.class, TestNode.PATIENCE_MILLIS))
                      .isEqualTo(text);
                  return ProcessMetric.PINNED_BYTES.get() > unsubscribed + (1 << 20);
                });
        await().atMost(Rig.PATIENCE).until(() -> ProcessMetric.PINNED_BYTES.get() == unsubscribed);
        assertThat(ProcessMetric.RINGS_GIVEN_BACK.get()).isGreaterThanOrEqualTo(givenBack + round);
      }
    }
  }
}

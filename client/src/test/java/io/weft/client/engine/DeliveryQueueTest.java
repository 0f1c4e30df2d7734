package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryQueueTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void behavesLikeAnyQueueAcrossItsSegments(long seed) {
    Random random = new Random(seed);
    DeliveryQueue queue = new DeliveryQueue();
    ArrayDeque<Delivery> model = new ArrayDeque<>();

    for (int burst = 0; burst < 500; burst++) {
      for (int adds = random.nextInt(100); adds > 0; adds--) {
        Delivery delivery = new Delivery(Delivery.NOTHING, adds, burst, 1, 0);
        queue.add(delivery);
        model.add(delivery);
      }
      for (int removals = random.nextInt(model.size() + 1); removals > 0; removals--) {
        assertThat(queue.peek()).isSameAs(model.remove());
        queue.remove();
      }
      assertThat(queue.peek()).isSameAs(model.peek());
      assertThat(queue.isEmpty()).isEqualTo(model.isEmpty());
    }
  }
}

package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.it.jms.Background;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Two publishers keep a topic busy while subscribers join it, one by each URL. */
final class MixedStream {
  private static final int LAST = -1;
  private static final int AFTER_THE_LAST_JOIN = 100;

  /** A number is taken before its message is sent. */
  private final AtomicInteger numbers = new AtomicInteger();

  private volatile int end = Integer.MAX_VALUE;

  private MixedStream() {}

  static void check(List<String> urls) throws Exception {
    List<Party> parties = new ArrayList<>();
    try {
      urls.forEach(url -> parties.add(new Party(url)));
      parties.add(new Party(urls.get(0)));
      parties.add(new Party(urls.get(urls.size() - 1)));
      new MixedStream()
          .check(parties.subList(0, urls.size()), parties.subList(urls.size(), parties.size()));
    } finally {
      parties.forEach(Party::close);
    }
  }

  private void check(List<Party> subscribers, List<Party> publishers) throws Exception {
    List<Background<Boolean>> streams =
        publishers.stream().map(each -> Background.start(() -> publish(each))).toList();
    List<Integer> owedFrom = new ArrayList<>();
    List<Background<List<Integer>>> receivers = new ArrayList<>();
    for (Party subscriber : subscribers) {
      int running = numbers.get() + 5;
      await().atMost(Rig.PATIENCE).until(() -> numbers.get() > running);
      JMSConsumer consumer = subscriber.consumer("topic");
      owedFrom.add(numbers.get());
      receivers.add(Background.start(() -> receive(consumer)));
    }
    end = numbers.get() + AFTER_THE_LAST_JOIN;
    for (Background<Boolean> stream : streams) {
      stream.result();
    }
    publishers.get(0).send("topic", LAST, 1, DeliveryMode.PERSISTENT);

    List<Integer> order = receivers.get(0).result();
    for (int i = 0; i < subscribers.size(); i++) {
      List<Integer> received = receivers.get(i).result();
      assertThat(received)
          .as("subscriber %d", i)
          .doesNotHaveDuplicates()
          .containsAll(IntStream.range(owedFrom.get(i), end).boxed().toList())
          .isEqualTo(order.subList(order.size() - received.size(), order.size()));
    }
  }

  private boolean publish(Party publisher) {
    for (int number = numbers.getAndIncrement(); number < end; number = numbers.getAndIncrement()) {
      publisher.send("topic", number, 300, DeliveryMode.PERSISTENT);
    }
    return true;
  }

  private static List<Integer> receive(JMSConsumer consumer) throws JMSException {
    List<Integer> received = new ArrayList<>();
    for (int number = Party.next(consumer); number != LAST; number = Party.next(consumer)) {
      received.add(number);
    }
    return received;
  }
}

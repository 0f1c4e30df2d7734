package io.weft.it.fabric;

import io.weft.it.Schemes;
import io.weft.it.TestNode;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import java.util.List;

/**
 * Sends small and 1 MiB messages through a queue and a topic over {@code rdma://}, and checks the
 * order and every byte. {@code softroce/aarch64} runs it.
 */
final class SmokeScenario {
  private record Batch(int count, int size) {}

  private static final List<Batch> BATCHES = List.of(new Batch(200, 128), new Batch(4, 1 << 20));

  private SmokeScenario() {}

  public static void main(String[] none) throws Exception {
    ClientGuest.exitOnFailure();
    try (TestNode node = TestNode.start("rdma");
        Party sender = new Party(urlOf(node));
        Party receiver = new Party(urlOf(node))) {
      for (String kind : List.of("queue", "topic")) {
        exchange(kind, sender, receiver.consumer(kind));
        System.out.println("Every message came through the " + kind + " at " + urlOf(node));
      }
    }
  }

  private static String urlOf(TestNode node) {
    return "rdma://" + Schemes.host() + ":" + node.port();
  }

  private static void exchange(String kind, Party sender, JMSConsumer consumer)
      throws JMSException {
    for (Batch batch : BATCHES) {
      for (int number = 0; number < batch.count; number++) {
        int mode = number % 2 == 0 ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT;
        sender.send(kind, number, batch.size, mode);
        Party.expect(consumer, number, 1);
      }
      System.out.printf("%s: %d messages of %d bytes%n", kind, batch.count, batch.size);
    }
  }
}

package io.weft.it.fabric;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.client.io.EngineDriver;
import io.weft.core.multiplex.Sublink;
import io.weft.it.TestNode;
import io.weft.it.jms.Background;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import jnr.ffi.LibraryLoader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Moves a client's RC queue pair to its error state, as the device does when its retries run out.
 * The TCP socket beside it is left alone.
 */
@Tag("rdma")
class BrokenLinkTest {
  private static final int COUNT = 600;

  /** Each end's link is broken once in so many messages. */
  private static final int PERIOD = 200;

  private static final int IBV_QP_STATE = 1;
  private static final int IBV_QPS_ERR = 6;

  /** The one call that the transport itself has no use for. */
  public interface Verbs {
    int modify(long queuePair, ByteBuffer attributes, int mask);
  }

  private final Verbs verbs =
      LibraryLoader.create(Verbs.class)
          .mapper((name, context) -> "ibv_modify_qp")
          .load("libibverbs.so.1");

  @ParameterizedTest
  @CsvSource({
    DeliveryMode.NON_PERSISTENT + ",1",
    DeliveryMode.PERSISTENT + ",1",
    DeliveryMode.PERSISTENT + ",2"
  })
  void aStreamWhoseLinksBreakArrivesOnceAndInOrder(int mode, int partitions, @TempDir Path data)
      throws Exception {
    try (TestNode node =
            TestNode.start(
                "rdma",
                "data=" + data,
                "diskLimit=" + 64 * partitions + "m",
                "partitions=" + partitions);
        Connection sending = node.factory().createConnection();
        Connection receiving = node.factory().createConnection()) {
      Session session = sending.createSession();
      MessageProducer producer = session.createProducer(queue("q"));
      producer.setDeliveryMode(mode);
      MessageConsumer consumer = receiving.createSession().createConsumer(queue("q"));
      receiving.start();

      Background<Void> sends =
          Background.start(
              () -> {
                for (int number = 0; number < COUNT; number++) {
                  producer.send(session.createTextMessage(body(number)));
                  if (number % PERIOD == 80) {
                    awaitRecoveries(sending, number / PERIOD);
                    breakLink(sending);
                  }
                }
                return null;
              });
      for (int number = 0; number < COUNT; number++) {
        Message message = consumer.receive(Rig.PATIENCE.toMillis());
        assertThat(message).as("message %d", number).isNotNull();
        assertThat(message.getBody(String.class)).isEqualTo(body(number));
        if (number % PERIOD == 120) {
          awaitRecoveries(receiving, number / PERIOD);
          breakLink(receiving);
        }
      }

      sends.result();
      assertThat(consumer.receiveNoWait()).isNull();
      awaitRecoveries(sending, COUNT / PERIOD);
      awaitRecoveries(receiving, COUNT / PERIOD);
    }
  }

  private static String body(int number) {
    return number + "-".repeat(number % 7 * 500);
  }

  private void breakLink(Connection connection) throws ReflectiveOperationException {
    EngineDriver client = (EngineDriver) follow(connection, "provider", "driver");
    // The lock keeps the link from being closed meanwhile.
    client.lock();
    try {
      Object link = client.engine().link();
      long pair =
          (long)
              follow(
                  link instanceof Sublink ? follow(link, "shared", "link") : link,
                  "wire",
                  "sendBuffers",
                  "requests",
                  "pair",
                  "handle",
                  "pointer");
      ByteBuffer attributes =
          ByteBuffer.allocateDirect(256).order(ByteOrder.nativeOrder()).putInt(0, IBV_QPS_ERR);
      assertThat(verbs.modify(pair, attributes, IBV_QP_STATE)).isZero();
    } finally {
      client.unlock();
    }
  }

  private static void awaitRecoveries(Connection connection, long count) {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Rig.PATIENCE)
        .until(() -> restorations(connection) == count);
  }

  private static long restorations(Connection connection) throws ReflectiveOperationException {
    EngineDriver client = (EngineDriver) follow(connection, "provider", "driver");
    client.lock();
    try {
      return client.engine().restorations();
    } finally {
      client.unlock();
    }
  }

  static Object follow(Object from, String... fields) throws ReflectiveOperationException {
    Object reached = from;
    for (String name : fields) {
      Field field =
          ReflectionSupport.findFields(
                  reached.getClass(),
                  each -> each.getName().equals(name),
                  HierarchyTraversalMode.BOTTOM_UP)
              .get(0);
      field.setAccessible(true);
      reached = field.get(reached);
    }
    return reached;
  }
}

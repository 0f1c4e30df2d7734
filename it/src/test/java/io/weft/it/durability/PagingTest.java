package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backlog of twenty times the node's {@code memoryLimit}. */
class PagingTest extends DurableFixture {
  private static final int COUNT = 5000;
  private static final String PADDING = "x".repeat(1000);

  private interface Stamp {
    void apply(MessageProducer producer, int number) throws JMSException;
  }

  private void fill(Destination to, Stamp stamp) throws JMSException {
    try (Connection connection = connect(url(), "sendTimeout=" + PATIENCE_MILLIS)) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(to);
      for (int number = 0; number < COUNT; number++) {
        Message message = session.createTextMessage("" + number);
        message.setIntProperty("number", number);
        message.setStringProperty("padding", PADDING);
        stamp.apply(producer, number);
        producer.send(message);
        if (number % 100 == 99) {
          session.commit();
        }
      }
    }
  }

  private static List<String> numbers(java.util.function.IntPredicate wanted) {
    return IntStream.range(0, COUNT).filter(wanted).mapToObj(Integer::toString).toList();
  }

  @BeforeEach
  void startSmall() throws IOException {
    start("memoryLimit=256k");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itDrainsByPriorityAndThenInOrder(boolean restarted) throws Exception {
    fill(QUEUE, (producer, number) -> producer.setPriority(number % 3));
    if (restarted) {
      restart();
    }

    assertThat(drain(QUEUE))
        .isEqualTo(
            Stream.of(2, 1, 0)
                .flatMap(priority -> numbers(n -> n % 3 == priority).stream())
                .toList());
  }

  @Test
  void aSelectorFindsWhatIsFarBehindAndLeavesTheRest() throws Exception {
    fill(QUEUE, (producer, number) -> {});

    assertThat(drain(session().createConsumer(QUEUE, "number = 2500 OR number = 4999")))
        .containsExactly("2500", "4999");
    assertThat(drain(QUEUE)).isEqualTo(numbers(n -> n != 2500 && n != 4999));
  }

  @Test
  void aBrowserSeesAllOfItAndTakesNothing() throws Exception {
    fill(QUEUE, (producer, number) -> {});

    assertThat(browse(QUEUE, null)).isEqualTo(numbers(n -> true));
    assertThat(browse(QUEUE, "number > 4990")).isEqualTo(numbers(n -> n > 4990));
    assertThat(drain(QUEUE)).isEqualTo(numbers(n -> true));
  }

  @Test
  void messagesExpireFromTheMiddleOfItWithNoConsumer() throws Exception {
    fill(QUEUE, (producer, number) -> producer.setTimeToLive(number % 100 == 50 ? 700 : 0));
    restart();

    eventually()
        .untilAsserted(
            () ->
                assertThat(browse(queue("ExpiryQueue"), null))
                    .containsExactlyInAnyOrderElementsOf(numbers(n -> n % 100 == 50)));
    assertThat(drain(QUEUE)).isEqualTo(numbers(n -> n % 100 != 50));
  }

  @Test
  void subscriptionsShareOneCopyOnDiskAndEachGetsAllOfIt() throws Exception {
    List<String> names = List.of("a", "b", "c");
    Session session = session();
    for (String name : names) {
      session.createSharedDurableConsumer(TOPIC, name).close();
    }
    fill(TOPIC, (producer, number) -> {});
    restart();

    assertThat(Folders.journalSize(data())).isLessThan(2L * COUNT * PADDING.length());
    for (String name : names) {
      assertThat(drain(session().createSharedDurableConsumer(TOPIC, name)))
          .isEqualTo(numbers(n -> true));
    }
  }
}

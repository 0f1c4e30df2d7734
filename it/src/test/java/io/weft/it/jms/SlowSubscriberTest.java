package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A subscriber that the ring has lapped holds up nobody, and loses nothing unawares. */
class SlowSubscriberTest extends OverEveryScheme {
  @Test
  @NodeWith("ringSize=4096")
  void aLappedSubscriberCatchesUpAgainAndAgain() throws Exception {
    MessageConsumer slow = elsewhere().createConsumer(TOPIC);
    List<String> texts = numbers(200, 300);

    for (int round = 0; round < 3; round++) {
      send(TOPIC, texts);
      assertThat(drain(slow)).isEqualTo(texts);
      send(TOPIC, "in the ring");
      assertThat(receive(slow, 1)).containsExactly("in the ring");
    }
  }

  @Test
  @NodeWith("ringSize=4096")
  void subscribersThatRaceTheWriterSeeEveryMessageWhole() throws Exception {
    Inbox<String> first = listen(elsewhere().createConsumer(TOPIC));
    Inbox<String> second = listen(elsewhere().createConsumer(TOPIC));
    Random random = new Random(1);
    List<String> texts =
        numbers(1000).stream().map(number -> number.repeat(1 + random.nextInt(500))).toList();

    send(TOPIC, texts);

    assertThat(first.next(texts.size())).isEqualTo(texts);
    assertThat(second.next(texts.size())).isEqualTo(texts);
  }

  @Test
  @NodeWith({"ringSize=16KiB", "memoryLimit=256KiB"})
  void aBacklogLargerThanTheNodesMemoryIsKeptWhileOthersGoOn() throws Exception {
    MessageConsumer slow = elsewhere("consumerWindowSize=16KiB").createConsumer(TOPIC);
    Inbox<String> quick = listen(elsewhere().createConsumer(TOPIC));
    List<String> texts = numbers(1000, 3000);

    send(TOPIC, texts);

    assertThat(quick.next(texts.size())).isEqualTo(texts);
    assertThat(drain(slow)).isEqualTo(texts);
  }

  @Test
  @NodeWith({"ringSize=16KiB", "spillLimit=256KiB"})
  void aSubscriberPastTheSpillLimitIsFailedWithTheReasonAndNeverSkips() throws Exception {
    Session other = elsewhere("consumerWindowSize=16KiB");
    MessageConsumer slow = other.createConsumer(TOPIC);
    List<String> texts = numbers(700, 3000);

    send(TOPIC, texts);

    assertThatThrownBy(
            () -> {
              for (String expected : texts) {
                assertThat(text(receive(slow))).isEqualTo(expected);
              }
            })
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("spillLimit");
    MessageConsumer fresh = other.createConsumer(TOPIC);
    send(TOPIC, "later");
    assertThat(drain(fresh)).containsExactly("later");
  }

  @Test
  @NodeWith({"ringSize=16KiB", "spillLimit=256KiB"})
  void aListenerPastTheSpillLimitIsReportedToTheExceptionListener() throws Exception {
    Connection stopped = closing(node.factory("consumerWindowSize=16KiB").createConnection());
    Inbox<JMSException> problems = new Inbox<>();
    stopped.setExceptionListener(problems::add);
    listen(stopped.createSession().createConsumer(TOPIC));

    send(TOPIC, numbers(700, 3000));
    stopped.start();

    assertThat(problems.next()).hasMessageContaining("spillLimit");
  }

  @Test
  @NodeWith({"ringSize=16KiB", "spillLimit=256KiB"})
  void aSubscriberThatKeepsUpIsNeverFailed() throws Exception {
    MessageConsumer subscriber = elsewhere().createConsumer(TOPIC);
    List<String> texts = numbers(20, 3000);

    for (int round = 0; round < 15; round++) {
      send(TOPIC, texts);
      assertThat(drain(subscriber)).isEqualTo(texts);
    }
  }
}

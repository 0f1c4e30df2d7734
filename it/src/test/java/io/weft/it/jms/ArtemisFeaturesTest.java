package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Groups, wildcards, last values and duplicate detection, under the names that Artemis uses. */
class ArtemisFeaturesTest extends OverEveryScheme {
  private static final String GROUP = "JMSXGroupID";
  private static final String LAST_VALUE = "_AMQ_LVQ_NAME";
  private static final String DUPLICATE_ID = "_AMQ_DUPL_ID";

  @Test
  void aGroupStaysWithOneConsumerUntilThatCloses() throws Exception {
    MessageConsumer owner = session.createConsumer(QUEUE);
    MessageConsumer other = elsewhere().createConsumer(QUEUE);
    sender.send(QUEUE, message("a1", GROUP, "a"));
    assertThat(receive(owner, 1)).containsExactly("a1");

    for (String text : List.of("a2", "b1", "a3", "a4", "b2")) {
      sender.send(QUEUE, message(text, GROUP, text.substring(0, 1)));
    }

    assertThat(drain(other)).containsExactly("b1", "b2");
    assertThat(receive(owner, 1)).containsExactly("a2");
    owner.close();
    assertThat(drain(other)).containsExactly("a3", "a4");
  }

  @Test
  void eachGroupReachesOneOfSeveralListenersInOrder() throws Exception {
    Map<String, Set<Integer>> owners = new ConcurrentHashMap<>();
    Inbox<String> heard = new Inbox<>();
    for (int i = 0; i < 3; i++) {
      int listener = i;
      Handler handler =
          message -> {
            String group = message.getStringProperty(GROUP);
            owners.computeIfAbsent(group, key -> ConcurrentHashMap.newKeySet()).add(listener);
            heard.add(group + text(message));
          };
      connection.createSession().createConsumer(QUEUE).setMessageListener(listener(handler));
    }
    List<String> groups = List.of("a", "b", "c", "d", "e");

    for (String number : numbers(40)) {
      for (String group : groups) {
        sender.send(QUEUE, message(number, GROUP, group), DeliveryMode.NON_PERSISTENT, 4, 0);
      }
    }

    List<String> all = heard.next(200);
    for (String group : groups) {
      assertThat(owners.get(group)).hasSize(1);
      assertThat(all.stream().filter(text -> text.startsWith(group)).map(t -> t.substring(1)))
          .containsExactlyElementsOf(numbers(40));
    }
  }

  @Test
  void aSequenceOfMinusOneClosesAGroup() throws Exception {
    MessageConsumer owner = session.createConsumer(QUEUE);
    sender.send(QUEUE, message("first", GROUP, "a"));
    sender.send(QUEUE, message("last", GROUP, "a", "JMSXGroupSeq", -1));
    assertThat(receive(owner, 2)).containsExactly("first", "last");
    connection.stop();
    MessageConsumer other = elsewhere().createConsumer(QUEUE);

    sender.send(QUEUE, message("anew", GROUP, "a"));

    assertThat(receive(other, 1)).containsExactly("anew");
  }

  @Test
  void aStarMatchesOneWordOfATopicsNameAndAHashAnyNumber() throws Exception {
    Map<String, MessageConsumer> subscribers = new HashMap<>();
    for (String pattern : List.of("news.*", "news.#", "*.eu.*", "#.sport", "#", "news")) {
      subscribers.put(pattern, session.createConsumer(session.createTopic(pattern)));
    }
    List<String> names = List.of("news", "news.eu", "news.eu.sport", "newsroom.eu", "sport");

    for (String name : names) {
      send(session.createTopic(name), name);
    }
    send(session.createQueue("news.queued"), "not a topic");

    assertThat(drain(subscribers.get("news.*"))).containsExactly("news.eu");
    assertFromSeveralTopics(drain(subscribers.get("news.#")), names.subList(0, 3));
    assertThat(drain(subscribers.get("*.eu.*"))).containsExactly("news.eu.sport");
    assertFromSeveralTopics(drain(subscribers.get("#.sport")), List.of("news.eu.sport", "sport"));
    assertFromSeveralTopics(drain(subscribers.get("#")), names);
    assertThat(drain(subscribers.get("news"))).containsExactly("news");
  }

  /** Messages of different topics keep their order only within a partition. */
  private static void assertFromSeveralTopics(List<String> received, List<String> sent) {
    if (TestNode.PARTITIONS == 1) {
      assertThat(received).isEqualTo(sent);
    } else {
      assertThat(received).containsExactlyInAnyOrderElementsOf(sent);
    }
  }

  @Test
  void aWildcardSubscriptionCoversTopicsInUseAndMayBeDurable() throws Exception {
    Topic europe = session.createTopic("news.eu");
    Topic pattern = session.createTopic("news.*");
    send(europe, "too early");
    MessageConsumer plain = session.createConsumer(pattern);
    session.createSharedDurableConsumer(pattern, "sub").close();

    send(europe, "a");

    for (MessageConsumer each :
        List.of(plain, session.createSharedDurableConsumer(pattern, "sub"))) {
      Message received = receive(each);
      assertThat(text(received)).isEqualTo("a");
      assertThat(received.getJMSDestination()).isEqualTo(europe);
    }
  }

  @Test
  void aWildcardDoesNotReachIntoTemporaryTopics() throws Exception {
    MessageConsumer everything = elsewhere().createConsumer(session.createTopic("#"));

    send(session.createTemporaryTopic(), "private");

    assertThat(drain(everything)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "quotes.eu, _AMQ_LVQ_NAME",
    "rates?last-value=true, _AMQ_LVQ_NAME",
    "rates?last-value-key=symbol, symbol"
  })
  @NodeWith("lastValueQueues=stock,quotes.*")
  void aLastValueQueueKeepsTheNewestMessageForEachKey(String name, String key) throws Exception {
    Queue queue = session.createQueue(name);

    for (String text : List.of("a1", "b1", "a2", "a3")) {
      sender.send(queue, message(text, key, text.substring(0, 1)));
    }
    send(queue, "no key", "no key");

    assertThat(drain(queue)).containsExactlyInAnyOrder("a3", "b1", "no key", "no key");
    sender.send(queue, message("a4", key, "a"));
    assertThat(drain(queue)).containsExactly("a4");
  }

  @Test
  void anOrdinaryQueueKeepsEveryValue() throws Exception {
    sender.send(QUEUE, message("a1", LAST_VALUE, "a"));
    sender.send(QUEUE, message("a2", LAST_VALUE, "a"));

    assertThat(drain(QUEUE)).containsExactly("a1", "a2");
  }

  @OnQueueAndTopic
  void aRepeatedDuplicateIdIsDroppedOnTheSameDestinationOnly(Destination destination)
      throws Exception {
    MessageConsumer consumer = session.createConsumer(destination);
    Queue other = session.createQueue("other");
    sender.send(destination, message("a", DUPLICATE_ID, "1"));
    assertThat(drain(consumer)).containsExactly("a");

    elsewhere().createProducer(destination).send(message("again", DUPLICATE_ID, "1"));
    sender.send(destination, message("b", DUPLICATE_ID, "2"));
    sender.send(other, message("c", DUPLICATE_ID, "1"));

    assertThat(drain(consumer)).containsExactly("b");
    assertThat(drain(other)).containsExactly("c");
  }

  @Test
  void aDuplicateIdCountsOnlyOnceItIsCommitted() throws Exception {
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = transacted.createProducer(QUEUE);

    producer.send(message("rolled back", DUPLICATE_ID, "1"));
    transacted.rollback();
    producer.send(message("a", DUPLICATE_ID, "1"));
    producer.send(message("again", DUPLICATE_ID, "1"));
    transacted.commit();

    assertThat(drain(QUEUE)).containsExactly("a");
  }

  @Test
  @NodeWith("idCacheSize=2")
  void onlyTheLatestDuplicateIdsAreRemembered() throws Exception {
    for (String id : List.of("1", "2", "3", "3", "1")) {
      sender.send(QUEUE, message(id, DUPLICATE_ID, id));
    }

    assertThat(drain(QUEUE)).containsExactly("1", "2", "3", "1");
  }
}

package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The defaults, arguments and exceptions of the classic and the queue and topic interfaces. */
class ClassicApiTest extends OverEveryScheme {
  @Test
  void theMetaDataNamesTheSpecificationAndTheProvider() throws Exception {
    ConnectionMetaData data = connection.getMetaData();
    List<Object> properties = new ArrayList<>();
    Enumeration<?> names = data.getJMSXPropertyNames();
    names.asIterator().forEachRemaining(properties::add);

    assertThat(data.getJMSVersion()).isEqualTo("3.1");
    assertThat(data.getJMSMajorVersion()).isEqualTo(3);
    assertThat(data.getJMSMinorVersion()).isEqualTo(1);
    assertThat(data.getJMSProviderName()).isEqualTo("Weft");
    assertThat(data.getProviderVersion())
        .startsWith(data.getProviderMajorVersion() + "." + data.getProviderMinorVersion());
    assertThat(properties)
        .contains("JMSXGroupID", "JMSXGroupSeq", "JMSXDeliveryCount", "JMSXUserID");
  }

  @Test
  void aClientIdIsSetOnceAndBeforeAnythingElse() throws Exception {
    Connection fresh = closing(factory.createConnection());
    Connection configured = closing(node.factory("clientID=bob").createConnection());
    assertThat(fresh.getClientID()).isNull();

    fresh.setClientID("alice");

    assertThat(fresh.getClientID()).isEqualTo("alice");
    assertThat(configured.getClientID()).isEqualTo("bob");
    assertIllegalState(
        () -> fresh.setClientID("carol"),
        () -> configured.setClientID("carol"),
        () -> connection.setClientID("carol"));
  }

  @Test
  void aClientIdBelongsToOneConnectionAtATime() throws Exception {
    Connection first = connect("clientID=alice");
    Connection second = closing(factory.createConnection());

    assertEachThrows(
        InvalidClientIDException.class,
        () -> second.setClientID("alice"),
        () -> second.setClientID(""),
        () -> second.setClientID(null),
        () -> connect("clientID=alice"));

    first.close();
    second.setClientID("alice");
    assertThat(second.getClientID()).isEqualTo("alice");
  }

  @Test
  void aProducerHasTheStandardDefaultsAndAppliesItsOwn() throws Exception {
    MessageProducer producer = session.createProducer(QUEUE);
    assertThat(producer.getDestination()).isEqualTo(QUEUE);
    assertThat(sender.getDestination()).isNull();
    assertThat(producer.getDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(producer.getPriority()).isEqualTo(4);
    assertThat(producer.getTimeToLive()).isZero();
    assertThat(producer.getDeliveryDelay()).isZero();
    assertThat(producer.getDisableMessageID()).isFalse();
    assertThat(producer.getDisableMessageTimestamp()).isFalse();

    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.setPriority(8);
    producer.setTimeToLive(600_000);
    producer.setDisableMessageID(true);
    producer.setDisableMessageTimestamp(true);
    producer.send(message("a"));

    Message received = receive(session.createConsumer(QUEUE));
    assertThat(received.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(received.getJMSPriority()).isEqualTo(8);
    assertThat(received.getJMSExpiration()).isGreaterThan(System.currentTimeMillis());
    assertThat(producer.getDisableMessageID()).isTrue();
    assertThat(producer.getDisableMessageTimestamp()).isTrue();
  }

  @Test
  void aProducerRefusesWhatMakesNoSense() throws Exception {
    MessageProducer producer = session.createProducer(QUEUE);
    Message message = message("a");

    assertEachThrows(
        UnsupportedOperationException.class,
        () -> sender.send(message),
        () -> sender.send(message, new Completions()),
        () -> producer.send(TOPIC, message),
        () -> producer.send(TOPIC, message, new Completions()));
    assertEachThrows(InvalidDestinationException.class, () -> sender.send(null, message));
    assertEachThrows(MessageFormatException.class, () -> producer.send(null));
    assertEachThrows(
        JMSException.class,
        () -> producer.setPriority(10),
        () -> producer.setPriority(-1),
        () -> producer.setDeliveryMode(0),
        () -> producer.send(message, 3, 4, 0),
        () -> producer.send(message, DeliveryMode.PERSISTENT, 10, 0));
    assertThat(drain(QUEUE)).isEmpty();
  }

  @Test
  void aSessionRefusesBadDestinationsSelectorsAndModes() throws Exception {
    Session named = elsewhere("clientID=alice");

    assertEachThrows(
        InvalidDestinationException.class,
        () -> named.createConsumer(null),
        () -> named.createConsumer(new Destination() {}),
        () -> named.createProducer(new Destination() {}),
        () -> named.createBrowser(null),
        () -> named.createDurableConsumer(null, "sub"),
        () -> named.createSharedConsumer(null, "sub"),
        () -> named.createSharedDurableConsumer(null, "sub"),
        () -> named.unsubscribe("unknown"));
    assertEachThrows(
        InvalidSelectorException.class,
        () -> named.createConsumer(QUEUE, "a ="),
        () -> named.createConsumer(TOPIC, "a ="),
        () -> named.createConsumer(QUEUE, "(".repeat(5000) + "a" + ")".repeat(5000)),
        () -> named.createBrowser(QUEUE, "a ="),
        () -> named.createDurableConsumer(TOPIC, "sub", "a =", false),
        () -> named.createSharedConsumer(TOPIC, "sub", "a ="),
        () -> named.createSharedDurableConsumer(TOPIC, "sub", "a ="));
    assertEachThrows(
        JMSException.class,
        () -> named.createQueue(null),
        () -> named.createTopic(""),
        () -> named.createDurableConsumer(TOPIC, null),
        () -> named.createSharedConsumer(TOPIC, null),
        () -> named.unsubscribe(null),
        () -> connection.createSession(7),
        () -> connection.createSession(false, 7));
    assertThat(named.createConsumer(QUEUE, "").getMessageSelector()).isNull();
  }

  @Test
  void theQueueInterfacesWorkAndRefuseWhatIsForTopics() throws Exception {
    QueueConnection own = closing(factory.createQueueConnection());
    own.setClientID("alice");
    own.start();
    QueueSession queues = own.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
    QueueSender bound = queues.createSender(QUEUE);
    QueueReceiver receiver = queues.createReceiver(QUEUE);

    bound.send(message("a"));
    queues.createSender(null).send(QUEUE, message("b"));

    assertThat(bound.getQueue()).isEqualTo(QUEUE);
    assertThat(receiver.getQueue()).isEqualTo(QUEUE);
    assertThat(drain(receiver)).containsExactly("a", "b");
    assertIllegalState(
        queues::createTemporaryTopic,
        () -> queues.createTopic("t"),
        () -> queues.createDurableSubscriber(TOPIC, "sub"),
        () -> queues.createDurableConsumer(TOPIC, "sub"),
        () -> queues.createSharedConsumer(TOPIC, "sub"),
        () -> queues.createSharedDurableConsumer(TOPIC, "sub"),
        () -> queues.unsubscribe("sub"),
        () -> own.createDurableConnectionConsumer(TOPIC, "sub", null, () -> null, 1),
        () -> own.createSharedConnectionConsumer(TOPIC, "sub", null, () -> null, 1),
        () -> own.createSharedDurableConnectionConsumer(TOPIC, "sub", null, () -> null, 1));
  }

  @Test
  void theTopicInterfacesWorkAndRefuseWhatIsForQueues() throws Exception {
    TopicConnection own = closing(factory.createTopicConnection());
    own.start();
    TopicSession topics = own.createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
    TopicPublisher bound = topics.createPublisher(TOPIC);
    TopicSubscriber subscriber = topics.createSubscriber(TOPIC);
    TopicSubscriber noLocal = topics.createSubscriber(TOPIC, null, true);

    bound.publish(message("a"));
    topics.createPublisher(null).publish(TOPIC, message("b"), DeliveryMode.NON_PERSISTENT, 4, 0);

    assertThat(bound.getTopic()).isEqualTo(TOPIC);
    assertThat(subscriber.getTopic()).isEqualTo(TOPIC);
    assertThat(subscriber.getNoLocal()).isFalse();
    assertThat(noLocal.getNoLocal()).isTrue();
    assertThat(drain(subscriber)).containsExactly("a", "b");
    assertThat(drain(noLocal)).isEmpty();
    assertIllegalState(
        topics::createTemporaryQueue,
        () -> topics.createQueue("q"),
        () -> topics.createBrowser(QUEUE));
  }
}

package io.weft.it.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.jndi.WeftInitialContextFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueRequestor;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicRequestor;
import java.util.List;
import java.util.Properties;
import javax.naming.Context;
import org.junit.jupiter.api.Test;

/** Temporary destinations, and the requestors that are built on them. */
class TemporaryDestinationTest extends OverEveryScheme {
  @Test
  void aQueueRequestorGetsItsReplies() throws Exception {
    answerRequestsOn(QUEUE);
    QueueConnection own = closing(factory.createQueueConnection());
    own.start();
    QueueRequestor requestor =
        new QueueRequestor(own.createQueueSession(false, Session.AUTO_ACKNOWLEDGE), QUEUE);

    assertThat(text(requestor.request(message("a")))).isEqualTo("re: a");
    assertThat(text(requestor.request(message("b")))).isEqualTo("re: b");
    requestor.close();
  }

  @Test
  void aTopicRequestorGetsItsReplies() throws Exception {
    answerRequestsOn(TOPIC);
    TopicConnection own = closing(factory.createTopicConnection());
    own.start();
    TopicRequestor requestor =
        new TopicRequestor(own.createTopicSession(false, Session.AUTO_ACKNOWLEDGE), TOPIC);

    assertThat(text(requestor.request(message("a")))).isEqualTo("re: a");
    assertThat(text(requestor.request(message("b")))).isEqualTo("re: b");
    requestor.close();
  }

  private void answerRequestsOn(Destination destination) throws JMSException {
    MessageProducer replies = session.createProducer(null);
    Handler answer =
        request ->
            replies.send(
                request.getJMSReplyTo(), session.createTextMessage("re: " + text(request)));
    session.createConsumer(destination).setMessageListener(listener(answer));
  }

  @OnQueueAndTopic
  void anyoneSendsButOnlyItsOwnConnectionConsumes(Destination kind) throws Exception {
    Destination temporary;
    try (Session brief = connection.createSession()) {
      temporary = temporary(brief, kind);
    }
    MessageConsumer consumer = session.createConsumer(temporary);
    Session other = elsewhere();

    other.createProducer(temporary).send(message("a"));

    assertThat(receive(consumer).getJMSDestination()).isEqualTo(temporary);
    assertThat(temporary).isNotEqualTo(temporary(session, kind));
    assertThatThrownBy(() -> other.createConsumer(temporary))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @OnQueueAndTopic
  void itCanBeDeletedOnceItHasNoConsumer(Destination kind) throws Exception {
    Destination temporary = temporary(session, kind);
    MessageConsumer consumer = session.createConsumer(temporary);
    send(temporary, "a");

    assertThatThrownBy(() -> delete(temporary)).isInstanceOf(JMSException.class);
    consumer.close();
    delete(temporary);

    assertEachThrows(
        InvalidDestinationException.class,
        () -> send(temporary, "b"),
        () -> sender.send(temporary, message("b"), DeliveryMode.NON_PERSISTENT, 4, 0),
        () -> session.createConsumer(temporary));
  }

  @OnQueueAndTopic
  void itEndsWithItsConnection(Destination kind) throws Exception {
    Connection brief = connect();
    Destination temporary = temporary(brief.createSession(), kind);
    send(temporary, "a");

    brief.close();

    assertEachThrows(
        InvalidDestinationException.class,
        () -> send(temporary, "b"),
        () -> elsewhere().createProducer(temporary).send(message("b")));
    send(QUEUE, "c");
    assertThat(drain(QUEUE)).containsExactly("c");
  }

  @OnQueueAndTopic
  void itSurvivesBeingPassedByItsName(Destination kind) throws Exception {
    Destination temporary = temporary(session, kind);
    String name = nameOf(temporary);
    MessageConsumer consumer = session.createConsumer(named(session, kind, name));
    Session other = elsewhere();
    JMSContext context = closing(factory.createContext());
    boolean isQueue = kind instanceof Queue;
    Context jndi = new WeftInitialContextFactory().getInitialContext(new Properties());

    for (Destination found :
        List.of(
            named(other, kind, name),
            named(other, kind, temporary.toString()),
            isQueue ? context.createQueue(name) : context.createTopic(name),
            (Destination) jndi.lookup((isQueue ? "dynamicQueues/" : "dynamicTopics/") + name),
            isQueue ? (Queue) () -> name : (Topic) () -> name)) {
      other.createProducer(found).send(message("a"));
      assertThat(receive(consumer).getJMSDestination()).isEqualTo(temporary);
    }
  }

  @OnQueueAndTopic
  void itsNameNeverBecomesAPermanentDestination(Destination kind) throws Exception {
    Destination temporary = temporary(session, kind);
    String name = nameOf(temporary);
    delete(temporary);
    Session other = elsewhere();

    assertEachThrows(
        InvalidDestinationException.class,
        () -> other.createProducer(named(other, kind, name)).send(message("a")),
        () -> other.createConsumer(named(other, kind, name)),
        () -> named(other, kind instanceof Queue ? TOPIC : QUEUE, name));
  }

  private static String nameOf(Destination destination) throws JMSException {
    return destination instanceof Queue queue
        ? queue.getQueueName()
        : ((Topic) destination).getTopicName();
  }

  private static Destination named(Session in, Destination kind, String name) throws JMSException {
    return kind instanceof Queue ? in.createQueue(name) : in.createTopic(name);
  }

  @Test
  @NodeWith("memoryLimit=256KiB")
  void deletingAQueueFreesTheRoomThatItsMessagesTook() throws Exception {
    for (int round = 0; round < 10; round++) {
      TemporaryQueue temporary = session.createTemporaryQueue();
      send(temporary, numbers(8, 8000));
      temporary.delete();
    }

    send(QUEUE, numbers(8, 8000));
    assertThat(drain(QUEUE)).hasSize(8);
  }

  private static Destination temporary(Session in, Destination kind) throws JMSException {
    return kind instanceof Queue ? in.createTemporaryQueue() : in.createTemporaryTopic();
  }

  private static void delete(Destination temporary) throws JMSException {
    if (temporary instanceof TemporaryQueue queue) {
      queue.delete();
    } else {
      ((TemporaryTopic) temporary).delete();
    }
  }
}

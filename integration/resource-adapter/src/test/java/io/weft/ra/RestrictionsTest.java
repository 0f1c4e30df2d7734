package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import jakarta.jms.TransactionInProgressException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestrictionsTest extends AdapterFixture {
  private final CompletionListener completion =
      Server.fake(CompletionListener.class, (proxy, method, arguments) -> null);

  private static void assertForbidden(Class<?> type, ThrowingCallable... calls) {
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(type).hasMessageContaining("web or EJB container");
    }
  }

  @Test
  void aConnectionHasOneSessionAtATime() throws Exception {
    try (Connection connection = factory.createConnection()) {
      Session first = connection.createSession();
      assertForbidden(IllegalStateException.class, connection::createSession);
      first.close();
      assertThat(connection.createSession().createMessage()).isNotNull();
    }
    assertThat(pool.idle).hasSize(1);
  }

  @Test
  void theClassicApiRefusesWhatAContainerForbids() throws Exception {
    try (Connection connection = factory.createConnection()) {
      Session session = connection.createSession();
      MessageConsumer consumer = session.createConsumer(orders);
      MessageProducer producer = session.createProducer(orders);
      assertForbidden(
          IllegalStateException.class,
          connection::stop,
          () -> connection.setClientID("id"),
          () -> connection.setExceptionListener(failure -> {}),
          () -> connection.createConnectionConsumer(orders, null, null, 1),
          () -> connection.createSharedConnectionConsumer(news, "s", null, null, 1),
          () -> connection.createDurableConnectionConsumer(news, "s", null, null, 1),
          () -> connection.createSharedDurableConnectionConsumer(news, "s", null, null, 1),
          session::getMessageListener,
          () -> session.setMessageListener(message -> {}),
          consumer::getMessageListener,
          () -> consumer.setMessageListener(message -> {}),
          () -> producer.send(session.createMessage(), completion));
      assertForbidden(IllegalStateRuntimeException.class, session::run);
    }
  }

  @Test
  void theSimplifiedApiRefusesWhatAContainerForbids() {
    try (JMSContext context = factory.createContext()) {
      JMSConsumer consumer = context.createConsumer(orders);
      assertForbidden(
          IllegalStateRuntimeException.class,
          context::stop,
          () -> context.createContext(JMSContext.AUTO_ACKNOWLEDGE),
          () -> context.setClientID("id"),
          () -> context.setExceptionListener(failure -> {}),
          consumer::getMessageListener,
          () -> consumer.setMessageListener(message -> {}),
          () -> context.createProducer().setAsync(completion).send(orders, "a"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void inATransactionTheSessionsModeIsIgnored(int mode) throws Exception {
    pool.begin();
    try (Connection connection = factory.createConnection()) {
      Session session = connection.createSession(mode);
      session.createProducer(orders).send(session.createTextMessage("a"));
      assertThat(session.getTransacted()).isTrue();
      assertThatThrownBy(session::commit).isInstanceOf(TransactionInProgressException.class);
      assertThatThrownBy(session::rollback).isInstanceOf(TransactionInProgressException.class);
      assertThatThrownBy(session::recover).isInstanceOf(IllegalStateException.class);
    }
    pool.end(Transaction::rollback);
    assertThat(drain(orders)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0,1", "1,1", "2,1", "3,3"})
  void outsideATransactionASessionAcknowledgesAutomatically(int asked, int given) throws Exception {
    try (Connection connection = factory.createConnection()) {
      Session session = connection.createSession(asked);
      assertThat(session.getAcknowledgeMode()).isEqualTo(given);
      session.createProducer(orders).send(session.createTextMessage("a"));
      assertForbidden(IllegalStateException.class, session::commit, session::rollback);
    }
    assertThat(drain(orders)).containsExactly("a");
  }

  @Test
  void theQueueAndTopicInterfacesWork() throws Exception {
    try (QueueConnection queues = ((QueueConnectionFactory) factory).createQueueConnection();
        TopicConnection topics = ((TopicConnectionFactory) factory).createTopicConnection()) {
      assertThat(queues.getMetaData().getJMSProviderName()).isEqualTo("Weft");
      QueueSession forQueues = queues.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
      forQueues.createSender(orders).send(forQueues.createMessage());
      assertThat(forQueues.createBrowser(orders).getEnumeration().hasMoreElements()).isTrue();
      TopicSession forTopics = topics.createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
      TopicSubscriber subscriber = forTopics.createSubscriber(news);
      topics.start();
      forTopics.createPublisher(news).publish(forTopics.createMessage());
      assertThat(subscriber.receive(30_000)).isNotNull();
    }
  }
}

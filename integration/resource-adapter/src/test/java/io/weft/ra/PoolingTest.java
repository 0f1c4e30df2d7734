package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.jms.WeftConnectionFactory;
import io.weft.ra.connect.UserAndPassword;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.security.PasswordCredential;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import javax.security.auth.Subject;
import org.junit.jupiter.api.Test;

class PoolingTest extends AdapterFixture {
  private void sendInside(String text) {
    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(orders, text);
    }
  }

  @Test
  void outsideATransactionASendTakesEffectAtOnceAndOneConnectionServesAll() {
    sendInside("a");
    sendInside("b");
    assertThat(drain(orders)).containsExactly("a", "b");
    assertThat(pool.all).hasSize(1);
  }

  @Test
  void workStaysInItsTransactionAfterTheContextIsClosed() throws Exception {
    pool.begin();
    sendInside("lost");
    pool.end(Transaction::rollback);
    pool.begin();
    sendInside("kept");
    assertThat(drain(orders)).isEmpty();
    pool.end(Transaction::commit);
    assertThat(drain(orders)).containsExactly("kept");
  }

  @Test
  void aConnectionThatIsKeptJoinsTheTransactionOfEachSession() throws Exception {
    send(orders, "a");
    try (Connection connection = factory.createConnection()) {
      connection.start();
      for (Pool.Ending ending : List.<Pool.Ending>of(Transaction::rollback, Transaction::commit)) {
        pool.begin();
        try (Session session = connection.createSession()) {
          assertThat(session.createConsumer(orders).receive(30_000)).isNotNull();
        }
        pool.end(ending);
      }
    }
    assertThat(drain(orders)).isEmpty();
  }

  @Test
  void aLocalTransactionCommitsOrRollsBackWhatIsSentAndReceived() throws Exception {
    send(orders, "old");
    try (JMSContext context = factory.createContext()) {
      JMSConsumer consumer = context.createConsumer(orders);
      LocalTransaction local = pool.all.get(0).getLocalTransaction();
      local.begin();
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("old");
      context.createProducer().send(orders, "lost");
      local.rollback();
      local.begin();
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("old");
      context.createProducer().send(orders, "kept");
      local.commit();
      assertThatThrownBy(local::commit).isInstanceOf(LocalTransactionException.class);
    }
    assertThat(drain(orders)).containsExactly("kept");
  }

  @Test
  void afterTheServerTimesATransactionOutNothingIsSentOutsideIt() throws Exception {
    Transaction transaction = pool.begin();
    try (JMSContext context = factory.createContext()) {
      JMSProducer producer = context.createProducer().send(orders, "before");
      FutureTask<Object> reaper =
          new FutureTask<>(
              () -> {
                transaction.rollback();
                return null;
              });
      new Thread(reaper).start();
      reaper.get();
      assertThatThrownBy(() -> producer.send(orders, "after"))
          .isInstanceOf(IllegalStateRuntimeException.class)
          .hasMessageContaining("rolled back");
    }
    assertThat(drain(orders)).isEmpty();
  }

  @Test
  void theNextUserGetsNoConsumerTemporaryDestinationOrTransaction() throws Exception {
    Connection forgotten = factory.createConnection();
    Session session = forgotten.createSession();
    forgotten.start();
    MessageConsumer consumer = session.createConsumer(orders);
    TemporaryQueue temporary = session.createTemporaryQueue();
    session.createConsumer(temporary);
    pool.all.get(0).getLocalTransaction().begin();
    session.createProducer(orders).send(session.createTextMessage("uncommitted"));

    pool.takeBack(pool.all.get(0));

    assertThatThrownBy(consumer::receiveNoWait).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(session::createMessage).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> send(temporary, "x"))
        .hasCauseInstanceOf(InvalidDestinationException.class);
    try (Connection next = factory.createConnection()) {
      Session again = next.createSession();
      assertThat(again.getTransacted()).isFalse();
      again.createProducer(orders).send(again.createTextMessage("next"));
      forgotten.close();
      assertThat(again.createConsumer(orders).receiveNoWait()).as("not started").isNull();
    }
    assertThat(pool.all).hasSize(1);
    assertThat(drain(orders)).containsExactly("next");
  }

  @Test
  void aHandleThatTheServerMovesWorksInTheOtherConnectionsTransaction() throws Exception {
    try (Connection connection = factory.createConnection()) {
      Session session = connection.createSession();
      ManagedConnection other = server.managed().createManagedConnection(null, null);
      other.associateConnection(pool.latestHandle);
      pool.all.get(0).cleanup();
      other.getLocalTransaction().begin();
      session.createProducer(orders).send(session.createTextMessage("moved"));
      assertThat(drain(orders)).isEmpty();
      other.getLocalTransaction().commit();
    }
    assertThat(drain(orders)).containsExactly("moved");
  }

  @Test
  void aLostConnectionIsReportedInvalidAndNeverMatched() throws Exception {
    int port = Server.freePort();
    WeftManagedConnectionFactory managed =
        server.managed("url=tcp://127.0.0.1:" + port + "?reconnectAttempts=0");
    factory = (ConnectionFactory) managed.createConnectionFactory(pool);
    try (WeftConnectionFactory node = nodeOn(port)) {
      sendInside("to " + node);
      assertThat(managed.getInvalidConnections(pool.idle)).isEmpty();
    }
    await().until(() -> pool.errors.size() == 1);
    assertThat(pool.errors.get(0).getSource()).isSameAs(pool.all.get(0));
    assertThat(managed.getInvalidConnections(pool.idle)).hasSize(1);
    assertThatThrownBy(() -> sendInside("none")).hasMessageContaining("127.0.0.1:" + port);
    try (WeftConnectionFactory node = nodeOn(port)) {
      sendInside("to " + node);
    }
    assertThat(pool.all).hasSize(2);
  }

  @Test
  void connectionsAreMatchedByLoginAndTheServersComesFirst() throws Exception {
    WeftManagedConnectionFactory managed = server.managed("userName=own", "password=secret");
    factory = (ConnectionFactory) managed.createConnectionFactory(pool);
    for (String user : Arrays.asList(null, "asked", null, "asked")) {
      try (Connection connection = factory.createConnection(user, "secret")) {
        connection.createSession();
      }
    }
    assertThat(pool.all)
        .extracting(each -> each.getMetaData().getUserName())
        .containsExactly("own", "asked");

    PasswordCredential credential = new PasswordCredential("managed", "secret".toCharArray());
    credential.setManagedConnectionFactory(managed);
    Subject subject = new Subject(true, Set.of(), Set.of(), Set.of(credential));
    assertThat(managed.matchManagedConnections(pool.idle, subject, null)).isNull();
    assertThat(managed.createManagedConnection(subject, null).getMetaData().getUserName())
        .isEqualTo("managed");
    assertThat(new UserAndPassword("own", "secret").toString()).doesNotContain("secret");
  }

  @Test
  void aFactorysClientIdComesBeforeThatOfItsOwnUrl() throws Exception {
    String own = "url=" + url + "?clientID=shop";
    try (JMSContext one = server.factory(pool, own).createContext();
        JMSContext two = server.factory(new Pool(), own, "clientId=till").createContext()) {
      assertThat(List.of(one.getClientID(), two.getClientID())).containsExactly("shop", "till");
    }
  }

  @Test
  void aPoolWithAClientIdHasSeveralSessionsAtOnceAndGivesTheIdUpWithTheLast() throws Exception {
    factory = server.factory(pool, "clientId=shop");
    try (JMSContext one = factory.createContext();
        JMSContext two = factory.createContext()) {
      JMSConsumer consumer = one.createDurableConsumer(news, "all");
      two.createProducer().send(news, "a");
      assertThat(two.getClientID()).isEqualTo("shop");
      pool.all.get(1).destroy();
      assertThat(consumer.receiveBody(String.class, 30_000)).isEqualTo("a");
    }
    pool.all.get(0).destroy();
    try (JMSContext successor = new WeftConnectionFactory(url).createContext()) {
      successor.setClientID("shop");
    }
  }
}

package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.it.Cable;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import io.weft.node.Node;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients whose node goes away and comes back, or does not. */
class ReconnectionTest extends DurableFixture {
  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void listenersWaitingReceivesAndWaitingSendsCarryOnAfterARestart(String scheme) throws Exception {
    start();
    Connection connection = connect(scheme + "://127.0.0.1:" + port);
    BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
    connection
        .createSession()
        .createConsumer(queue("heard"), "colour = 'red'")
        .setMessageListener(heard::add);
    MessageConsumer consumer = connection.createSession().createConsumer(QUEUE);
    Background<Message> receive = Background.blocked(consumer::receive);
    Session sender = connection.createSession();
    MessageProducer producer = sender.createProducer(QUEUE);

    stop();
    Background<Void> send = blocked(() -> producer.send(sender.createTextMessage("meanwhile")));
    start();

    send.result();
    assertThat(text(receive.result())).isEqualTo("meanwhile");
    sendWith(sender, queue("heard"), "no", "colour", "blue");
    sendWith(sender, queue("heard"), "yes", "colour", "red");
    assertThat(text(heard.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))).isEqualTo("yes");
    assertThat(drain(consumer)).isEmpty();
    assertThat(reported).isEmpty();
  }

  @Test
  void theClientIdAndItsDurableSubscriberAreRestored() throws Exception {
    start();
    Session session = connect(url(), "clientID=a").createSession();
    MessageConsumer subscriber = session.createDurableConsumer(TOPIC, "s");

    restart();
    send(TOPIC, "news");

    assertThat(text(next(subscriber))).isEqualTo("news");
    assertThatThrownBy(() -> connect(url(), "clientID=a"))
        .isInstanceOf(InvalidClientIDException.class);
  }

  @Test
  void aClientWhoseIdWasTakenMeanwhileIsTold() throws Exception {
    start();
    Cable cable = cable();
    connect(cable.url(), "clientID=a");

    cable.unplug();
    eventually().ignoreExceptions().until(() -> connect(url(), "clientID=a") != null);
    cable.mend();

    assertThat(reported.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
        .isInstanceOf(InvalidClientIDException.class);
  }

  @Test
  void temporaryDestinationsAreMadeAgainUnlessTheyWereDeleted() throws Exception {
    start();
    Session session = session();
    TemporaryQueue replies = session.createTemporaryQueue();
    TemporaryTopic notes = session.createTemporaryTopic();
    TemporaryQueue deleted = session.createTemporaryQueue();
    deleted.delete();
    MessageConsumer fromQueue = session.createConsumer(replies);
    MessageConsumer fromTopic = session.createConsumer(notes);

    restart();
    send(session, QUEUE, "returns once the client is back");
    send(replies, "reply");
    send(notes, "note");

    assertThat(text(next(fromQueue))).isEqualTo("reply");
    assertThat(text(next(fromTopic))).isEqualTo("note");
    assertThatThrownBy(() -> send(deleted, "lost")).isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aFailoverListLeadsToWhicheverNodeHasTheFolder() throws Exception {
    start();
    int standby = KillableNode.freePort();
    Session session =
        connect("(tcp://127.0.0.1:" + standby + "," + url() + ")", "randomize=false")
            .createSession();
    send(session, QUEUE, "before");

    stop();
    port = standby;
    start();
    send(session, QUEUE, "after");

    assertThat(drain(session.createConsumer(QUEUE))).containsExactly("before", "after");
  }

  @Test
  void anAcknowledgementFromOneNodeAcknowledgesNothingOnAnother() throws Exception {
    start();
    send(QUEUE, "first node's");
    Node other = own(startNode(folder.resolve("other"), 0));
    String otherUrl = "tcp://127.0.0.1:" + other.address().getPort();
    Session there = connect(otherUrl).createSession(Session.CLIENT_ACKNOWLEDGE);
    send(there, QUEUE, "other node's");
    next(there.createConsumer(QUEUE));
    there.close();
    Session session =
        connect("(" + url() + "," + otherUrl + ")", "randomize=false")
            .createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(QUEUE);
    Message held = next(consumer);

    stop();
    held.acknowledge();

    assertThat(text(next(consumer))).isEqualTo("other node's");
  }

  @Test
  void theExceptionListenerAndWaitingCallsHearOnlyWhenTheAttemptsAreUsedUp() throws Exception {
    start();
    Cable cable = cable();
    Connection connection = connect(cable.url(), "reconnectAttempts=4");
    BlockingQueue<Integer> dialsWhenTold = new LinkedBlockingQueue<>();
    connection.setExceptionListener(e -> dialsWhenTold.add(cable.arrivals()));
    MessageConsumer consumer = connection.createSession().createConsumer(QUEUE);
    Background<Message> receive = Background.blocked(consumer::receive);

    cable.unplug();

    assertThat(receive.failure())
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("Gave up after 4 attempts");
    assertThat(dialsWhenTold.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).isEqualTo(1 + 4);
    connection.close();
    assertThat(dialsWhenTold).isEmpty();
  }

  @Test
  void reconnectingEndsAtItsTimeLimitEvenIfTheNodeAcceptsAndSaysNothing() throws Exception {
    start();
    Cable cable = cable();
    Session session =
        connect(cable.url(), "reconnectTimeout=500", "connectTimeout=600000").createSession();

    cable.freezeAll();
    cable.cut();

    assertThatThrownBy(() -> send(session, QUEUE, "never"))
        .isInstanceOf(JMSException.class)
        .hasMessageContaining("Gave up");
    assertThat(reported.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
        .hasMessageContaining(cable.url());
  }

  @Test
  void aNewConnectionTriesOnceUnlessItIsGivenMoreAttempts() throws Exception {
    Cable cable = cable();
    assertThatThrownBy(() -> connect(cable.url())).isInstanceOf(JMSException.class);
    assertThat(cable.arrivals()).isEqualTo(1);
    assertThatThrownBy(() -> connect(cable.url(), "initialConnectAttempts=3"))
        .isInstanceOf(JMSException.class);
    assertThat(cable.arrivals()).isEqualTo(1 + 3);

    WeftConnectionFactory patient = factory(cable.url(), "initialConnectAttempts=-1");
    Background<Connection> connecting = Background.start(patient::createConnection);
    eventually().until(() -> cable.arrivals() > 8);
    start();

    send(own(connecting.result()).createSession(), QUEUE, "at last");
    assertThat(drain(QUEUE)).containsExactly("at last");
  }

  @Test
  void aSendDuringAnOutageKeepsItsSendTimeout() throws Exception {
    start();
    Cable cable = cable();
    Session session = connect(cable.url(), "sendTimeout=100").createSession();
    MessageProducer producer = session.createProducer(QUEUE);
    cable.unplug();
    eventually().until(() -> cable.arrivals() > 1);

    assertThatThrownBy(() -> producer.send(session.createTextMessage("late")))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("no link");
  }
}

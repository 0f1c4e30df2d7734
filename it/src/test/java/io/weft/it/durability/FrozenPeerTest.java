package io.weft.it.durability;

import static io.weft.it.TestNode.PATIENCE_MILLIS;
import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Cable;
import io.weft.it.Cable.Way;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Peers that fall silent without hanging up. */
@Tag("waiting")
class FrozenPeerTest extends DurableFixture {
  private static final String SHORT_TTL = "connectionTTL=1500";

  /** With these, only the call's own limit can end it within a test's patience. */
  private static final String[] ENDLESS = {
    "connectionTTL=600000", "callTimeout=600000", "connectTimeout=600000", "reconnectAttempts=-1"
  };

  private Cable cable;

  @BeforeEach
  void startBehindACable() throws IOException {
    start();
    cable = cable();
  }

  @Test
  void aClientFindsThatItsWireIsDeadAndDialsAgainWhileAnIdleOneStays() throws Exception {
    Cable healthy = cable();
    connect(healthy.url(), "connectionTTL=3000");
    MessageConsumer consumer =
        connect(cable.url(), "connectionTTL=3500", "clientID=a")
            .createSession()
            .createConsumer(QUEUE);

    cable.freeze(Way.values());
    send(QUEUE, "a");

    assertThat(text(next(consumer))).isEqualTo("a");
    assertThat(cable.arrivals()).isGreaterThan(1);
    assertThat(healthy.arrivals()).isEqualTo(1);
    assertThat(reported).isEmpty();
  }

  @Test
  void theNodeFindsASilentClientAndFreesItsMessagesAndItsId() throws Exception {
    send(QUEUE, "held");
    next(
        connect(cable.url(), SHORT_TTL, "clientID=a", "reconnectAttempts=0")
            .createSession(Session.CLIENT_ACKNOWLEDGE)
            .createConsumer(QUEUE));

    cable.freezeAll();

    assertThat(next(session().createConsumer(QUEUE)).getJMSRedelivered()).isTrue();
    assertThat(connect(url(), "clientID=a").getClientID()).isEqualTo("a");
    assertThat(reported.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
        .hasMessageContaining("connectionTTL");
  }

  @Test
  void anUnansweredClientTakesOverFromItsOwnLinkThatTheNodeStillBelievesIn() throws Exception {
    send(QUEUE, "held");
    Session session =
        connect(cable.url(), "connectionTTL=600000", "callTimeout=1000", "clientID=a")
            .createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = session.createConsumer(QUEUE);
    next(consumer);

    cable.freeze(Way.values());
    send(session, QUEUE, "next");

    assertThat(text(next(consumer))).isEqualTo("held");
    assertThat(text(next(consumer))).isEqualTo("next");
    assertThat(reported).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void receiveKeepsItsTimeAndCloseFreesEveryCallAndThread(boolean reconnecting) throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Connection connection =
        connect(new WeftConnectionFactory(cable.url() + "?" + String.join("&", ENDLESS)));
    MessageConsumer consumer = connection.createSession().createConsumer(QUEUE);
    connection.createSession().createConsumer(TOPIC).setMessageListener(message -> {});
    Session sender = connection.createSession();
    MessageProducer producer = sender.createProducer(queue("out"));
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer subscriber = transacted.createConsumer(TOPIC);
    send(sender, TOPIC, "something to commit");
    next(subscriber);

    Session opener = connection.createSession();

    cable.freezeAll();
    if (reconnecting) {
      cable.cut();
      eventually().until(() -> cable.arrivals() > 1);
    }

    assertThat(Background.start(() -> consumer.receive(100)).result()).isNull();
    Background<Message> receive = Background.blocked(consumer::receive);
    List<Background<Void>> calls =
        List.of(
            blocked(() -> producer.send(sender.createMessage())),
            blocked(transacted::commit),
            blocked(() -> opener.createConsumer(queue("other"))));
    Background.start(
            () -> {
              connection.close();
              return null;
            })
        .result();

    assertThat(receive.result()).isNull();
    calls.forEach(call -> assertThat(call.failure()).isInstanceOf(JMSException.class));
    stop();
    eventually()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().startsWith("weft"))
                    .isSubsetOf(before));
  }
}

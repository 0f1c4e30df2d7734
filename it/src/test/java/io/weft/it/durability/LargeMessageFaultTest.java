package io.weft.it.durability;

import static io.weft.it.TestNode.queue;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.Cable;
import io.weft.it.Cable.Way;
import io.weft.it.jms.Background;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A large message that is held up halfway. */
class LargeMessageFaultTest extends DurableFixture {
  /** Far more than the sockets' buffers hold. */
  private static final int SIZE = 60 << 20;

  private static final String LARGE = "x".repeat(SIZE);

  private Cable cable;
  private Connection connection;

  @BeforeEach
  void startBehindACable() throws Exception {
    start();
    cable = cable();
    connection = connect(cable.url());
  }

  private void holdUp(Way way) {
    cable.ration(way);
    cable.allow(way, 1 << 20);
  }

  private Background<Void> sendLarge(int mode) throws JMSException {
    Session own = connection.createSession();
    return Background.start(
        () -> {
          own.createProducer(QUEUE).send(own.createTextMessage(LARGE), mode, 4, 0);
          return null;
        });
  }

  @Test
  void anotherSessionSendsPastIt() throws Exception {
    Session other = connection.createSession();
    MessageConsumer consumer = session().createConsumer(QUEUE);
    holdUp(Way.TO_NODE);
    Background<Void> large = sendLarge(DeliveryMode.PERSISTENT);
    eventually().until(() -> cable.isStarved(Way.TO_NODE));
    MessageProducer producer = other.createProducer(QUEUE);
    producer.send(other.createTextMessage("small"), DeliveryMode.NON_PERSISTENT, 4, 0);

    cable.allow(Way.TO_NODE, SIZE * 3 / 4);
    assertThat(text(next(consumer))).isEqualTo("small");

    cable.allow(Way.TO_NODE, SIZE);
    large.result();
    assertThat(text(next(consumer)).equals(LARGE)).isTrue();
  }

  @Test
  void anotherSessionReceivesPastItAndShortReceivesDoNotStartItAgain() throws Exception {

    WeftConnectionFactory impatient = factory(cable.url());
    impatient.setOption("receiveGrace", "1");
    Connection receiver = connect(impatient);
    MessageConsumer ofLarge = receiver.createSession().createConsumer(QUEUE);
    BlockingQueue<Message> small = new LinkedBlockingQueue<>();
    receiver.createSession().createConsumer(queue("small")).setMessageListener(small::add);
    send(QUEUE, LARGE);
    holdUp(Way.TO_CLIENT);
    eventually().until(() -> ofLarge.receive(200) == null && cable.isStarved(Way.TO_CLIENT));
    send(queue("small"), "small");

    cable.allow(Way.TO_CLIENT, SIZE * 3 / 4);
    eventually().until(() -> small.size() == 1);
    assertThat(ofLarge.receive(1)).isNull();

    cable.allow(Way.TO_CLIENT, SIZE * 3 / 4);
    assertThat(text(next(ofLarge)).equals(LARGE)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void itArrivesOnceThoughItsLinkIsCut(int mode) throws Exception {
    holdUp(Way.TO_NODE);
    Background<Void> large = sendLarge(mode);
    eventually().until(() -> cable.isStarved(Way.TO_NODE));

    cable.cut();
    cable.allow(Way.TO_NODE, 4 * SIZE);

    large.result();
    connection.close();
    assertThat(drain(QUEUE).equals(List.of(LARGE))).isTrue();
  }
}

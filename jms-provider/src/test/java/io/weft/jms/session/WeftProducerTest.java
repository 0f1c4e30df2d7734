package io.weft.jms.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.client.AckMode;
import io.weft.client.OutgoingMessage;
import io.weft.client.ProducerChannel;
import io.weft.client.Provider;
import io.weft.client.SessionChannel;
import io.weft.core.message.Address;
import io.weft.core.settings.Settings;
import io.weft.jms.message.ClassFilter;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a producer asks of its channel. */
class WeftProducerTest implements ProducerChannel {
  private final List<SendOptions> sent = new ArrayList<>();
  private final Session session;
  private final MessageProducer producer;

  WeftProducerTest() throws JMSException {
    SessionChannel channel =
        stub(SessionChannel.class, Map.of("isClosed", false, "openProducer", this));
    Provider provider = stub(Provider.class, Map.of("openSession", channel));
    session =
        new WeftSession(
            new JmsConnection(provider, ClassFilter.from(Settings.DEFAULTS), MessagingDomain.ANY),
            AckMode.AUTO,
            MessagingDomain.ANY);
    producer = session.createProducer(session.createQueue("q"));
  }

  /** Answers each call by the method's name. */
  private static <T> T stub(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  @Test
  void theOptionsOfOneSendKeepTheDelayAndLeaveTheDefaultsAlone() throws JMSException {
    producer.setPriority(7);
    producer.setDeliveryDelay(30);

    producer.send(session.createMessage(), DeliveryMode.NON_PERSISTENT, 0, 500);
    producer.send(session.createMessage());

    assertThat(sent)
        .containsExactly(
            new SendOptions(false, 0, 500, 30, false), new SendOptions(true, 7, 0, 30, false));
  }

  @Test
  void aRefusedOptionChangesNothing() throws JMSException {
    assertThatThrownBy(() -> producer.setDeliveryDelay(-1)).hasMessageContaining("negative");
    assertThatThrownBy(() -> producer.setPriority(10)).hasMessageContaining("from 0 to 9");
    assertThatThrownBy(() -> producer.setDeliveryMode(0)).hasMessageContaining("PERSISTENT");

    producer.setTimeToLive(5);
    producer.send(session.createMessage());

    assertThat(sent).containsExactly(new SendOptions(true, 4, 5, 0, false));
  }

  @ParameterizedTest
  @CsvSource({"0, 0, true", "1, 0, false", "0, 1, false"})
  void withoutTimestampsTheTimeIsRoughUnlessAnExpiryOrADelayNeedsIt(
      long timeToLive, long delay, boolean rough) throws JMSException {
    producer.setDisableMessageTimestamp(true);
    producer.setDeliveryDelay(delay);

    producer.send(session.createMessage(), DeliveryMode.PERSISTENT, 4, timeToLive);
    producer.setTimeToLive(timeToLive);
    producer.send(session.createMessage());

    assertThat(sent).extracting(SendOptions::roughTime).containsExactly(rough, rough);
  }

  @Override
  public void send(
      Address to, OutgoingMessage message, SendOptions options, SendListener listener) {
    sent.add(options);
  }

  @Override
  public void close() {}

  @Override
  public boolean isClosed() {
    return false;
  }
}

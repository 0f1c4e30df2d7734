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
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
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
    Provider provider =
        stub(Provider.class, Map.of("openSession", channel, "settings", Settings.DEFAULTS));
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

  @ParameterizedTest
  @CsvSource({
    "queue:///q?persistence=1&priority=8&expiry=900, false, 8, 900",
    "q?persistence=2&priority=0&expiry=0, true, 0, 0",
    "q?persistence=-2&priority=-1&expiry=-2&targetClient=1, true, 5, 70"
  })
  void ibmsOptionsInANameReplaceThoseOfTheSend(
      String name, boolean persistent, int priority, long timeToLive) throws JMSException {
    session
        .createProducer(session.createQueue(name))
        .send(session.createMessage(), DeliveryMode.PERSISTENT, 5, 70);

    assertThat(sent).containsExactly(new SendOptions(persistent, priority, timeToLive, 0, false));
  }

  @ParameterizedTest
  @CsvSource({"300, , 300", ", 200, 200", "0, 200, 200", "300, 200, 300"})
  void aScheduleDelaysEachSendOfTheMessageAndItsExpiry(String delay, String period, long expected)
      throws JMSException {
    Message message = session.createMessage();
    message.setStringProperty("AMQ_SCHEDULED_DELAY", delay);
    message.setStringProperty("AMQ_SCHEDULED_PERIOD", period);

    producer.send(message, DeliveryMode.PERSISTENT, 4, 50);
    producer.send(message);

    assertThat(sent)
        .containsExactly(
            new SendOptions(true, 4, expected + 50, expected, false),
            new SendOptions(true, 4, 0, expected, false));
  }

  @ParameterizedTest
  @CsvSource({
    "AMQ_SCHEDULED_DELAY, soon, whole number",
    "AMQ_SCHEDULED_DELAY, -5, negative",
    "AMQ_SCHEDULED_PERIOD, -1, negative",
    "AMQ_SCHEDULED_REPEAT, -1, positive AMQ_SCHEDULED_PERIOD",
    "AMQ_SCHEDULED_REPEAT, -2, no end",
    "AMQ_SCHEDULED_CRON, 0 * * * *, cron",
    "AMQ_SCHEDULER_ACTION, REMOVEALL, weft purge",
    "ActiveMQ.Retain, true, retained",
    "JMS_IBM_Retain, 1, retained",
    "JMS_IBM_Report_COA, 256, report messages",
    "JMS_IBM_Report_Expiration, 2097152, expiry queue",
    "JMS_IBM_Report_Discard_Msg, 134217728, deadLetterQueue"
  })
  void aPropertyThatCannotBeHonouredIsRefusedUntilItIsOff(String name, String value, String reason)
      throws JMSException {
    Message message = session.createMessage();
    message.setStringProperty(name, value);

    assertThatThrownBy(() -> producer.send(message))
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContainingAll(name, reason);
    message.setIntProperty(name, 0);
    producer.send(message);
    assertThat(sent).containsExactly(new SendOptions(true, 4, 0, 0, false));
  }

  @Test
  void anotherProvidersMessageIsScheduledToo() throws JMSException {
    producer.send(
        stub(
            Message.class,
            Map.of(
                "getPropertyNames",
                Collections.enumeration(List.of("AMQ_SCHEDULED_DELAY")),
                "getObjectProperty",
                40L)));

    assertThat(sent).containsExactly(new SendOptions(true, 4, 0, 40, false));
  }

  @Test
  void aRepeatedMessagesBodyIsMeasuredInBytes() throws JMSException {
    Message message = session.createTextMessage("€".repeat(600_000));
    message.setIntProperty("AMQ_SCHEDULED_REPEAT", 1);
    message.setIntProperty("AMQ_SCHEDULED_PERIOD", 1);

    assertThatThrownBy(() -> producer.send(message)).hasMessageContaining("at most 1048576 bytes");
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

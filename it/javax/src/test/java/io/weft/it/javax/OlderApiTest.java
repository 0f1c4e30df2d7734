package io.weft.it.javax;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftQueue;
import io.weft.junit.WeftExtension;
import java.lang.reflect.Proxy;
import javax.jms.ConnectionMetaData;
import javax.jms.JMSException;
import javax.jms.Queue;
import javax.jms.QueueConnection;
import javax.jms.QueueConnectionFactory;
import javax.jms.QueueSession;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(WeftExtension.class)
class OlderApiTest {
  @Test
  void aConnectionSaysThatItIsJms2(QueueConnectionFactory factory) throws JMSException {
    try (QueueConnection connection = factory.createQueueConnection()) {
      ConnectionMetaData data = connection.getMetaData();

      assertThat(data.getJMSVersion()).isEqualTo("2.0");
      assertThat(data.getJMSMajorVersion() + "." + data.getJMSMinorVersion()).isEqualTo("2.0");
    }
  }

  @Test
  void aMessageOfAJms11ProviderIsSentThoughItHasNoDeliveryTime(QueueConnectionFactory factory)
      throws JMSException {
    try (QueueConnection connection = factory.createQueueConnection()) {
      connection.start();
      QueueSession session = connection.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
      Queue queue = new WeftQueue("q");

      session.createSender(queue).send(withoutDeliveryTime(session.createTextMessage("old")));

      assertThat(session.createReceiver(queue).receive(60_000).getBody(String.class))
          .isEqualTo("old");
    }
  }

  private static TextMessage withoutDeliveryTime(TextMessage message) {
    return (TextMessage)
        Proxy.newProxyInstance(
            TextMessage.class.getClassLoader(),
            new Class<?>[] {TextMessage.class},
            (proxy, method, arguments) -> {
              if (method.getName().endsWith("DeliveryTime")) {
                throw new AbstractMethodError(method.getName());
              }
              return method.invoke(message, arguments);
            });
  }
}

package io.weft.jms.context;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import org.jspecify.annotations.Nullable;

/** A consumer that can look at a message's body before it counts the message as delivered. */
public interface BodyReceiver extends MessageConsumer {
  /**
   * Does what {@link JMSConsumer#receiveBody(Class, long)} describes.
   *
   * @param timeoutMillis 0 to wait for ever, negative not to wait
   */
  <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException;
}

package io.weft.jms.context;

import io.weft.jms.error.Errors;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** A classic consumer behind the simplified API. */
final class ContextConsumer implements JMSConsumer {
  private static final long FOR_EVER = 0;
  private static final long NO_WAIT = -1;

  private final BodyReceiver consumer;

  ContextConsumer(BodyReceiver consumer) {
    this.consumer = consumer;
  }

  @Override
  public @Nullable String getMessageSelector() {
    return Unchecked.get(() -> consumer.getMessageSelector());
  }

  @Override
  public @Nullable MessageListener getMessageListener() {
    return Unchecked.get(() -> consumer.getMessageListener());
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) {
    Unchecked.run(() -> consumer.setMessageListener(listener));
  }

  @Override
  public @Nullable Message receive() {
    return Unchecked.get(() -> consumer.receive());
  }

  @Override
  public @Nullable Message receive(long timeout) {
    return Unchecked.get(() -> consumer.receive(timeout));
  }

  @Override
  public @Nullable Message receiveNoWait() {
    return Unchecked.get(() -> consumer.receiveNoWait());
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeout) {
    try {
      return consumer.receiveBody(type, timeout);
    } catch (JMSException e) {
      throw Errors.unchecked(e);
    }
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type) {
    return receiveBody(type, FOR_EVER);
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return receiveBody(type, NO_WAIT);
  }

  @Override
  public void close() {
    Unchecked.run(() -> consumer.close());
  }
}

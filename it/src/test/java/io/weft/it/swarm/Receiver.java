package io.weft.it.swarm;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One consumer, on a connection of its own. It checks each body, and counts what it commits. */
final class Receiver {
  /** A body has one byte to check in so many. */
  static final int STRIDE = 1021;

  private static final int MOST_IN_A_BATCH = 5000;

  private final List<Arrival> batch = new ArrayList<>();
  private final byte[] buffer = new byte[STRIDE];
  private final Application application;
  private final Session session;
  private final MessageConsumer consumer;
  private final Flow.Failing failing;
  private boolean hasNew;

  private record Arrival(String flow, int number, boolean redelivered) {}

  Receiver(
      Application application, Session session, MessageConsumer consumer, Flow.Failing failing) {
    this.application = application;
    this.session = session;
    this.consumer = consumer;
    this.failing = failing;
  }

  static byte byteAt(int number, int offset) {
    return (byte) (number * 31 + offset / STRIDE + 1);
  }

  void receiveUntil(BooleanSupplier isOver) throws JMSException {
    while (!isOver.getAsBoolean()) {
      if (!receive() || batch.size() == MOST_IN_A_BATCH) {
        endBatch();
      }
    }
    endBatch();
  }

  private boolean receive() throws JMSException {
    BytesMessage message = (BytesMessage) consumer.receive(batch.isEmpty() ? 300 : 20);
    if (message == null) {
      return false;
    }
    Arrival arrival =
        new Arrival(
            message.getStringProperty("flow"),
            message.getIntProperty("number"),
            message.getJMSRedelivered());
    int size = application.flow(arrival.flow()).sizeOf(arrival.number());
    assertThat(message.getBodyLength()).isEqualTo(size);
    for (int at = 0; at < size; at += STRIDE) {
      message.readBytes(buffer);
      if (buffer[0] != byteAt(arrival.number(), at)) {
        throw new AssertionError(arrival + " has a wrong byte at " + at);
      }
    }
    hasNew |= !arrival.redelivered();
    batch.add(arrival);
    application.progress.incrementAndGet();
    // A plain subscriber's session keeps what it may have to deliver again.
    return session.getTransacted();
  }

  private void endBatch() throws JMSException {
    if (batch.isEmpty()) {
      return;
    }
    try {
      if (failing == Flow.Failing.ALWAYS || (failing == Flow.Failing.ONCE && hasNew)) {
        session.rollback();
      } else {
        if (session.getTransacted()) {
          session.commit();
        }
        batch.forEach(each -> application.count(each.flow(), each.number()));
      }
    } catch (TransactionRolledBackException e) {
      application.tolerateLostLeader(e);
    }
    batch.clear();
    hasNew = false;
  }
}

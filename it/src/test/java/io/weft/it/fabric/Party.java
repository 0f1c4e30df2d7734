package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Arrays;

/** A connection that sends and checks numbered messages. One thread at a time may call. */
final class Party implements AutoCloseable {
  static final long PATIENCE_MILLIS = 120_000;

  private final JMSContext context;

  Party(String url) {

    context = new WeftConnectionFactory(patient(url)).createContext();
  }

  /** A lost link must fail the test, and a slow processor must not lose it. */
  static String patient(String url) {
    return url
        + "?reconnectAttempts=0&connectTimeout=%1$d&callTimeout=%1$d&connectionTTL=%1$d&receiveGrace=%1$d"
            .formatted(PATIENCE_MILLIS);
  }

  /** Of the queue or the topic, which are named by these words. */
  JMSConsumer consumer(String kind) {
    return context.createConsumer(destination(kind));
  }

  /** A persistent send returns once the node has the message. */
  void send(String kind, int number, int size, int deliveryMode) {
    context
        .createProducer()
        .setDeliveryMode(deliveryMode)
        .setProperty("number", number)
        .send(destination(kind), Rig.bytes(number, size));
  }

  private Destination destination(String kind) {
    return kind.equals("queue") ? context.createQueue(kind) : context.createTopic(kind);
  }

  /** The next message's number, once its body has been checked. */
  static int next(JMSConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("the next message").isNotNull();
    int number = message.getIntProperty("number");
    byte[] body = message.getBody(byte[].class);
    assertThat(Arrays.equals(body, Rig.bytes(number, body.length))).as("body " + number).isTrue();
    return number;
  }

  static void expect(JMSConsumer consumer, int first, int count) throws JMSException {
    for (int number = first; number < first + count; number++) {
      assertThat(next(consumer)).isEqualTo(number);
    }
  }

  @Override
  public void close() {
    context.close();
  }
}

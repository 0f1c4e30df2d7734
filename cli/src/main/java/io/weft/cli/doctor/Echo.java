package io.weft.cli.doctor;

import io.weft.core.wait.Deadline;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;

/**
 * Sends messages to a destination on the node, receives them again, and checks every byte. Its
 * calls wait until they are interrupted. One thread at a time may call.
 */
final class Echo {
  /** Each body starts at another of so many offsets in the pattern, so that a stale one shows. */
  private static final int OFFSETS = 251;

  private static final int MOST_BYTES_IN_FLIGHT = 512 << 10;
  private static final int MOST_IN_FLIGHT = 256;

  private final byte[] pattern = new byte[MessageSize.LARGE.bytes + OFFSETS];
  private final Session session;
  private final MessageProducer producer;
  private final MessageConsumer consumer;
  private long sent;
  private long received;

  Echo(Session session, Destination destination) throws JMSException {
    this.session = session;
    consumer = session.createConsumer(destination);
    producer = session.createProducer(destination);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    new Random().nextBytes(pattern);
  }

  void roundTrip(int size) throws IOException, JMSException {
    send(size);
    receive(size);
  }

  /**
   * Keeps many messages in flight for about so long, of which the first half only warms the JVM up.
   *
   * @return how many came back in a second
   */
  double rate(int size, long millis) throws IOException, JMSException {
    stream(size, millis / 2);
    long start = System.nanoTime();
    long count = stream(size, millis / 2);
    return count * 1e9 / (System.nanoTime() - start);
  }

  private long stream(int size, long millis) throws IOException, JMSException {
    int window = Math.max(2, Math.min(MOST_IN_FLIGHT, MOST_BYTES_IN_FLIGHT / size));
    Deadline deadline = Deadline.afterMillis(millis);
    long first = sent;
    do {
      send(size);
      if (sent - received == window) {
        receive(size);
      }
    } while (!deadline.hasPassed());
    while (received < sent) {
      receive(size);
    }
    return sent - first;
  }

  private void send(int size) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(pattern, (int) (sent++ % OFFSETS), size);
    producer.send(message);
  }

  private void receive(int size) throws IOException, JMSException {
    Message message = consumer.receive();
    if (message == null) {
      throw new IOException("The connection ended while a message was on its way.");
    }
    byte[] body = Objects.requireNonNullElse(message.getBody(byte[].class), new byte[0]);
    int offset = (int) (received++ % OFFSETS);
    int wrong = Arrays.mismatch(pattern, offset, offset + size, body, 0, body.length);
    if (wrong >= 0) {
      throw new IOException(
          "A message came back damaged or out of order, from byte " + wrong + ".");
    }
  }
}

package io.weft.cli.demo;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Makes and checks messages whose every byte follows from their number, so that a receiver notices
 * one that is lost, repeated, out of order or damaged. For one thread.
 */
public final class Numbered {
  public static final int SIZE = 128;

  /** How long a message may take before it counts as lost. */
  public static final long PATIENCE_MILLIS = 60_000;

  /** Odd, with its bits well mixed, so that neighbouring numbers give unlike bodies. */
  private static final long STRIDE = 0x9E3779B97F4A7C15L;

  private final ByteBuffer expected = ByteBuffer.allocate(SIZE);
  private final ByteBuffer actual = ByteBuffer.allocate(SIZE);

  public BytesMessage make(Session session, long number) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body(number));
    return message;
  }

  /** Takes the consumer's next message, and throws unless it is the one with this number. */
  public Message receive(MessageConsumer consumer, long number) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    if (message == null) {
      throw new JMSException("Message " + number + " did not arrive");
    }
    check(message, number);
    return message;
  }

  /** Throws unless this is the message with this number. */
  public void check(Message message, long number) throws JMSException {
    if (!(message instanceof BytesMessage bytes) || bytes.getBodyLength() != SIZE) {
      throw new JMSException("Message " + number + " is not a body of " + SIZE + " bytes");
    }
    bytes.readBytes(actual.array());
    if (actual.getLong(0) != number) {
      throw new JMSException("Message " + actual.getLong(0) + " came in place of " + number);
    }
    if (!Arrays.equals(actual.array(), body(number))) {
      throw new JMSException("Message " + number + " is damaged");
    }
  }

  private byte[] body(long number) {
    expected.putLong(0, number);
    for (int at = Long.BYTES; at < SIZE; at += Long.BYTES) {
      expected.putLong(at, (number * SIZE + at) * STRIDE);
    }
    return expected.array();
  }
}

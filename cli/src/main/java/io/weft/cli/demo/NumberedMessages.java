package io.weft.cli.demo;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Makes and checks messages whose every byte follows from their number, so that a receiver notices
 * one that is lost, repeated, out of order or damaged. For one thread.
 *
 * <p>A body is its number, and then a stretch of fixed noise that starts where the number says. So
 * making one costs only the provider's copy, and checking one a copy and a comparison.
 */
public final class NumberedMessages {
  public static final int SIZE = 128;

  /** How long a message may take before it counts as lost. */
  public static final long PATIENCE_MILLIS = 60_000;

  /** Odd, with its bits well mixed, so that neighbouring numbers give unlike bodies. */
  private static final long STRIDE = 0x9E3779B97F4A7C15L;

  private static final int START_BITS = 9;

  /** A large body is compared in blocks that stay in the processor's cache. */
  private static final int BLOCK = 16 << 10;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final int size;
  private final byte[] noise;
  private final byte[] block;

  public NumberedMessages() {
    this(SIZE);
  }

  /** For bodies of this many bytes, at least eight. */
  public NumberedMessages(int size) {
    this.size = size;
    noise = new byte[size + (Long.BYTES << START_BITS)];
    block = new byte[Math.min(size, BLOCK)];
    new Random(STRIDE).nextBytes(noise);
  }

  public BytesMessage make(Session session, long number) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    fill(message, number);
    return message;
  }

  /** Writes the body of this number into an empty message. */
  public void fill(BytesMessage message, long number) throws JMSException {
    int start = start(number);
    long covered = (long) LONGS.get(noise, start);
    LONGS.set(noise, start, number);
    try {
      message.writeBytes(noise, start, size);
    } finally {
      LONGS.set(noise, start, covered);
    }
  }

  /** Says that no more follow. It has the next number, so that the loss of the last is noticed. */
  public static Message makeEnd(Session session, long number) throws JMSException {
    return session.createTextMessage(Long.toString(number));
  }

  /** Returns the number of an end, and throws if this is none. */
  public static long readEnd(@Nullable Message message) throws JMSException {
    if (!(message instanceof TextMessage end)) {
      throw new JMSException("The next message did not arrive");
    }
    return Long.parseLong(end.getText());
  }

  /** Takes the consumer's next message, and throws unless it is the one with this number. */
  public void receive(MessageConsumer consumer, long number) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    if (message == null) {
      throw new JMSException("Message " + number + " did not arrive");
    }
    check(message, number);
  }

  /** Throws unless this is the message with this number. */
  public void check(Message message, long number) throws JMSException {
    if (!(message instanceof BytesMessage bytes)) {
      throw new JMSException("Message " + number + " is not a body of " + size + " bytes");
    }
    long actual = read(bytes);
    if (actual != number) {
      throw new JMSException("Message " + actual + " came in place of " + number);
    }
  }

  /** Returns a message's number, and throws unless all of its body belongs to that number. */
  public long read(BytesMessage message) throws JMSException {
    if (message.getBodyLength() != size) {
      throw new JMSException("A message has " + message.getBodyLength() + " bytes, not " + size);
    }
    int length = message.readBytes(block);
    long number = (long) LONGS.get(block, 0);
    int start = start(number);
    compare(number, Long.BYTES, length, start);
    for (int done = length; done < size; done += length) {
      length = message.readBytes(block);
      compare(number, 0, length, start + done);
    }
    return number;
  }

  private void compare(long number, int from, int to, int inNoise) throws JMSException {
    if (to < from || !Arrays.equals(block, from, to, noise, inNoise + from, inNoise + to)) {
      throw new JMSException("Message " + number + " is damaged");
    }
  }

  private static int start(long number) {
    return (int) ((number * STRIDE) >>> (Long.SIZE - START_BITS)) * Long.BYTES;
  }
}

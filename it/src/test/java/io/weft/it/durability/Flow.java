package io.weft.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Numbered messages on their way to one reader, which must settle each once and in order. One
 * thread reads; any may look at the counts.
 */
final class Flow {
  final String name;
  private final AtomicLong settled = new AtomicLong();
  private final AtomicLong repeats = new AtomicLong();
  private long seen;

  Flow(String name) {
    this.name = name;
  }

  /** A body of up to 2 KiB, or now and then 100 KiB, that follows from the number. */
  private static byte[] body(long number) {
    SplittableRandom random = new SplittableRandom(number);
    byte[] body = new byte[1 + random.nextInt(number % 500 == 0 ? 100 * 1024 : 2048)];
    random.nextBytes(body);
    return body;
  }

  static Message message(Session session, long number) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.setLongProperty("number", number);
    message.writeBytes(body(number));
    return message;
  }

  /** Checks a message as it is handed over, and returns its number. */
  long see(Message message) throws JMSException {
    long number = message.getLongProperty("number");
    assertThat(Arrays.equals(message.getBody(byte[].class), body(number)))
        .as("%s: %d is whole", name, number)
        .isTrue();
    assertThat(number)
        .as("%s: a message after those settled", name)
        .isGreaterThanOrEqualTo(settled());
    if (number < seen) {
      repeats.incrementAndGet();
      assertThat(message.getJMSRedelivered())
          .as("%s: %d is flagged the second time", name, number)
          .isTrue();
    }
    seen = Math.max(seen, number + 1);
    return number;
  }

  /** The application has been told that a message is consumed for good. */
  void settle(long number) {
    assertThat(number).as("%s: the next message", name).isEqualTo(settled());
    settled.incrementAndGet();
  }

  long settled() {
    return settled.get();
  }

  /** Deliveries of messages that had been seen in a transaction that was rolled back. */
  long repeats() {
    return repeats.get();
  }

  @Override
  public String toString() {
    return name + "=" + settled;
  }
}

package io.weft.it.faults;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Names one message of a producer in one queue or topic. It keeps its producer and number when it
 * is forwarded, and its body follows from them.
 */
record Letter(String place, String producer, long number) {
  /** The producer whose bodies are over 1 MiB. */
  static final String LARGE = "large";

  /** The producer whose messages have delays, and so no order. */
  static final String DELAYED = "delayed";

  /**
   * The producer whose messages differ in priority, group, delay and size, and so have no order.
   */
  static final String MIXED = "mixed";

  /** The producer whose messages live so briefly that they need not arrive. */
  static final String EXPIRING = "expiring";

  /** The producer whose messages arrive by expiring, in no order. */
  static final String DOOMED = "doomed";

  static Letter of(String place, Message message) throws JMSException {
    return new Letter(
        place, message.getStringProperty("producer"), message.getLongProperty("number"));
  }

  boolean isOrdered() {
    return !producer.equals(DELAYED) && !producer.equals(MIXED) && !producer.equals(DOOMED);
  }

  Letter at(String otherPlace) {
    return new Letter(otherPlace, producer, number);
  }

  Message message(JMSContext context) throws JMSException {
    BytesMessage message = context.createBytesMessage();
    message.setStringProperty("producer", producer);
    message.setLongProperty("number", number);
    if (producer.equals(MIXED) && number % 4 == 0) {
      message.setStringProperty("JMSXGroupID", "group " + number % 7);
    }
    message.writeBytes(body());
    return message;
  }

  boolean isWholeIn(Message message) throws JMSException {
    return Arrays.equals(message.getBody(byte[].class), body());
  }

  private byte[] body() {
    SplittableRandom random = new SplittableRandom(((long) producer.hashCode() << 32) + number);
    boolean isLarge = producer.equals(LARGE) || (producer.equals(MIXED) && number % 200 == 199);
    byte[] body = new byte[(isLarge ? 1 << 20 : 0) + 1 + random.nextInt(2048)];
    random.nextBytes(body);
    return body;
  }

  @Override
  public String toString() {
    return place + " " + producer + " " + number;
  }
}

package io.weft.bench.workload;

import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;

/**
 * Receives what {@link Outbox}es send, and fails unless every message is whole and is the next one
 * of its sender. For one thread.
 */
final class Inbox {
  private final MessageConsumer consumer;
  private final NumberedMessages numbered;
  private final int firstSender;
  private final long[] next;
  private int sending;

  Inbox(MessageConsumer consumer, NumberedMessages numbered, int firstSender, int senders) {
    this.consumer = consumer;
    this.numbered = numbered;
    this.firstSender = firstSender;
    next = new long[senders];
    sending = senders;
  }

  /** For one sender, with messages of the usual size. */
  Inbox(Session session, Destination from) throws JMSException {
    this(session.createConsumer(from), new NumberedMessages(), 0, 1);
  }

  /** Takes the next message, or returns false once every sender has rightly ended. */
  boolean take() throws JMSException {
    while (sending > 0) {
      Message message = consumer.receive(NumberedMessages.PATIENCE_MILLIS);
      if (message instanceof BytesMessage bytes) {
        expect(numbered.read(bytes));
        return true;
      }
      expect(NumberedMessages.readEnd(message));
      sending--;
    }
    return false;
  }

  /** Takes so many messages, none of them the end. */
  void take(int count) throws JMSException {
    for (int taken = 0; taken < count; taken++) {
      if (!take()) {
        throw new JMSException("The senders ended before their messages came");
      }
    }
  }

  /** Takes messages until every sender has rightly ended. */
  void takeAll() throws JMSException {
    boolean more = true;
    while (more) {
      more = take();
    }
  }

  private void expect(long number) throws JMSException {
    long sender = number >>> Outbox.SENDER_SHIFT;
    long index = sender - firstSender;
    if (index < 0 || index >= next.length) {
      throw new JMSException("A message of sender " + sender + " came to the wrong consumer");
    }
    long count = number - (sender << Outbox.SENDER_SHIFT);
    long expected = next[(int) index]++;
    if (count != expected) {
      throw new JMSException("Message " + count + " came in place of " + expected);
    }
  }
}

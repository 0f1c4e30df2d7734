package io.weft.bench.workload;

import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.util.List;
import java.util.stream.LongStream;

/**
 * One of several consumers that share what one {@link Outbox} sends to a queue. It fails unless its
 * own messages are whole and in order. The sender ends once for each of them. For one thread.
 */
final class CompetingInbox {
  private final MessageConsumer consumer;
  private final NumberedMessages numbered;
  private long last = -1;
  private long count;
  private long sum;
  private long sent;

  CompetingInbox(MessageConsumer consumer, NumberedMessages numbered) {
    this.consumer = consumer;
    this.numbered = numbered;
  }

  /** Takes the next message, or returns false once the sender has ended. */
  boolean take() throws JMSException {
    Message message = consumer.receive(NumberedMessages.PATIENCE_MILLIS);
    if (!(message instanceof BytesMessage bytes)) {
      sent = NumberedMessages.readEnd(message);
      // It may have fetched the ends that the other consumers wait for.
      consumer.close();
      return false;
    }
    long number = numbered.read(bytes);
    if (number <= last) {
      throw new JMSException("Message " + number + " came after " + last);
    }
    last = number;
    count++;
    sum += number;
    return true;
  }

  /**
   * Throws unless the inboxes, which have all ended, took every message between them. The sum of
   * the numbers shows a repeat that makes up for a loss.
   */
  static void checkComplete(List<CompetingInbox> inboxes) throws JMSException {
    long sent = inboxes.get(0).sent;
    long count = inboxes.stream().mapToLong(each -> each.count).sum();
    if (count != sent) {
      throw new JMSException(count + " messages arrived, and " + sent + " were sent");
    }
    if (inboxes.stream().mapToLong(each -> each.sum).sum() != LongStream.range(0, sent).sum()) {
      throw new JMSException("A message came twice, and another never came");
    }
  }
}

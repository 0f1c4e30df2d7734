package io.weft.jms;

import io.weft.jms.engine.Counts;
import io.weft.jms.engine.Counts.Count;
import org.jspecify.annotations.Nullable;

/**
 * A figure over all the connections of a factory. Later releases add more.
 *
 * @see WeftConnectionFactory#getMetric
 */
public enum WeftMetric {
  CONNECTIONS("Open connections.", ""),
  RDMA_CONNECTIONS("Open connections that use RDMA.", "rdma"),
  SHM_CONNECTIONS("Open connections that use shared memory.", "shm"),
  TCP_CONNECTIONS("Open connections that use TCP.", "tcp"),
  MESSAGES_SENT("Messages sent, with those sent again after a lost link.", Count.SENT),
  MESSAGES_RECEIVED("Messages handed to the application, with redeliveries.", Count.RECEIVED),
  RECONNECTS("Lost links that were replaced.", Count.RECONNECTS),
  SUBSCRIBER_GAPS("Times that a plain subscriber missed messages, or may have.", Count.GAPS);

  private final String meaning;
  private final String transport;
  private final @Nullable Count count;

  WeftMetric(String meaning, String transport) {
    this.meaning = meaning;
    this.transport = transport;
    count = null;
  }

  WeftMetric(String meaning, Count count) {
    this.meaning = meaning;
    this.count = count;
    transport = "";
  }

  /** One sentence that says what is measured. */
  public String getMeaning() {
    return meaning;
  }

  /** Whether it only ever rises. Otherwise it is a gauge. */
  public boolean isCounter() {
    return count != null;
  }

  /** One connection's part in it. */
  long read(Counts counts) {
    if (count != null) {
      return counts.get(count);
    }
    return transport.isEmpty() || transport.equals(counts.transport()) ? 1 : 0;
  }
}

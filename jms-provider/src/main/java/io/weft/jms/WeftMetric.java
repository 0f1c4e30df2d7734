package io.weft.jms;

import io.weft.client.ConnectionCounters;
import io.weft.client.ConnectionCounters.Count;
import io.weft.core.metric.ProcessMetric;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A metric over all the connections of a factory or, where it says so, of this JVM. Later releases
 * add more.
 *
 * @see WeftConnectionFactory#getMetric
 */
@SuppressWarnings("ImmutableEnumChecker")
public enum WeftMetric {
  CONNECTIONS("Open connections.", List::size),
  RDMA_CONNECTIONS("Open connections that use RDMA.", using("rdma")),
  SHM_CONNECTIONS("Open connections that use shared memory.", using("shm")),
  TCP_CONNECTIONS("Open connections that use TCP.", using("tcp")),
  MESSAGES_SENT("Messages sent, with those sent again after a lost link.", Count.SENT),
  MESSAGES_RECEIVED("Messages handed to the application, with redeliveries.", Count.RECEIVED),
  MESSAGES_MISSED("Messages that plain subscribers are known to have missed.", Count.MISSED),
  MESSAGES_HIDDEN("Messages that noLocal hid from plain subscribers.", Count.HIDDEN),
  RECONNECTS("Lost links that were replaced.", Count.RECONNECTS),
  SUBSCRIBER_GAPS("Times that a plain subscriber missed messages, or may have.", Count.GAPS),
  LAG_MESSAGES("The most messages that a plain subscriber is behind.", worst(Count.LAG_MESSAGES)),
  LAG_BYTES("The most bytes that a plain subscriber is behind.", worst(Count.LAG_BYTES)),
  LAG_MILLIS(
      "The age of the oldest message that a plain subscriber has not read.",
      worst(Count.LAG_MILLIS)),
  LAPS("Times that a ring overtook a plain subscriber.", Count.LAPS),
  SPILLS("Laps after which the subscriber caught up from the node's overflow.", Count.SPILLS),
  LOST_NOTICES("Multicast notices that did not arrive.", Count.LOST_NOTICES),
  CREDIT_STALLS("Sends that waited more than 10 ms for credit.", Count.CREDIT_STALLS),
  STALLED_SENDS("Sends that are waiting for credit now.", sum(Count.STALLED_SENDS)),
  MULTICAST_FALLBACKS(ProcessMetric.MULTICAST_FALLBACKS),
  LARGE_BYTES_READ(ProcessMetric.LARGE_BYTES_READ),
  LARGE_BYTES_IN_FRAGMENTS(ProcessMetric.LARGE_BYTES_IN_FRAGMENTS),
  PINNED_BYTES(ProcessMetric.PINNED_BYTES),
  PIN_REFUSALS(ProcessMetric.PIN_REFUSALS),
  PATH_QUERIES(ProcessMetric.PATH_QUERIES),
  PATH_HITS(ProcessMetric.PATH_HITS),
  CONNECT_RETRIES(ProcessMetric.CONNECT_RETRIES);

  private final String meaning;
  private final ToLongFunction<List<ConnectionCounters>> reader;
  private final boolean counter;
  private final boolean outlivesConnections;

  WeftMetric(String meaning, ToLongFunction<List<ConnectionCounters>> gauge) {
    this(meaning, gauge, false, false);
  }

  WeftMetric(String meaning, Count count) {
    this(meaning, sum(count), true, true);
  }

  WeftMetric(ProcessMetric ofProcess) {
    this(
        ofProcess.meaning() + " For this whole JVM.",
        unused -> ofProcess.get(),
        ofProcess.isCounter(),
        false);
  }

  WeftMetric(
      String meaning,
      ToLongFunction<List<ConnectionCounters>> reader,
      boolean counter,
      boolean outlivesConnections) {
    this.meaning = meaning;
    this.reader = reader;
    this.counter = counter;
    this.outlivesConnections = outlivesConnections;
  }

  private static ToLongFunction<List<ConnectionCounters>> using(String transport) {
    return all -> all.stream().filter(each -> each.transport().equals(transport)).count();
  }

  private static ToLongFunction<List<ConnectionCounters>> sum(Count count) {
    return all -> all.stream().mapToLong(each -> each.get(count)).sum();
  }

  private static ToLongFunction<List<ConnectionCounters>> worst(Count count) {
    return all -> all.stream().mapToLong(each -> each.get(count)).max().orElse(0);
  }

  /** What is measured, in a sentence or two. */
  public String getMeaning() {
    return meaning;
  }

  /** Whether this metric is a counter, which only ever rises. Otherwise it is a gauge. */
  public boolean isCounter() {
    return counter;
  }

  /** Whether a connection's contribution to this metric remains after that connection has ended. */
  boolean outlivesConnections() {
    return outlivesConnections;
  }

  long over(List<ConnectionCounters> connections) {
    return reader.applyAsLong(connections);
  }
}

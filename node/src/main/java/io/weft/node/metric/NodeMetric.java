package io.weft.node.metric;

import io.weft.core.metric.ProcessMetric;

/** A metric of one node, where a {@link ProcessMetric} is one of its whole process. */
public enum NodeMetric {
  ACCEPTING("1 while memory and disk have room for more messages, else 0."),
  CONNECTIONS("Open connections."),
  DESTINATIONS("Queues, topics and named subscriptions."),
  MEMORY_BYTES("Heap that waiting messages take, not counting the journal's cache."),
  MEMORY_LIMIT_BYTES("The most that they may take."),
  HEAP_BYTES("Heap that the node's memory account has allocated or reserved, for all purposes."),
  DISK_BYTES("Disk that the journal takes."),
  DISK_LIMIT_BYTES("The size at which the journal will refuse messages; 0 without a journal."),
  JOURNAL_SYNCS("Batches that the journal has written and synced."),
  JOURNAL_SYNC_NANOS("The time that those batches took.");

  private final String meaning;

  NodeMetric(String meaning) {
    this.meaning = meaning;
  }

  public String meaning() {
    return meaning;
  }

  /** Whether it only ever rises. */
  public boolean isCounter() {
    return this == JOURNAL_SYNCS || this == JOURNAL_SYNC_NANOS;
  }
}

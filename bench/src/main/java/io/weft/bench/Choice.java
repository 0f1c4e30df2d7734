package io.weft.bench;

import java.util.Locale;

/** What {@code --workloads} can name. */
enum Choice {
  ROUND_TRIP,
  STREAM,
  COMPETING,
  TOPIC,
  LARGE,
  PERSISTENT,
  LATENCY,
  EMBEDDED,
  VM,
  IDLE,
  SCALE,
  REPLICATED,
  FAILOVER,
  PARTITIONS,
  REPLICATED_PARTITIONS,
  PARTITION_COMMITS,
  REPLICATED_PARTITION_COMMITS;

  /** Whether it runs without being asked for. */
  boolean isUsual() {
    return this != SCALE && !hasServersOfItsOwn();
  }

  /** Whether it can run against a node that someone else has started. */
  boolean worksWithUrl() {
    return this != EMBEDDED && this != VM && this != IDLE && !hasServersOfItsOwn();
  }

  private boolean hasServersOfItsOwn() {
    return this == REPLICATED
        || this == FAILOVER
        || this == PARTITIONS
        || this == REPLICATED_PARTITIONS
        || this == PARTITION_COMMITS
        || this == REPLICATED_PARTITION_COMMITS;
  }

  /** Whether its node is a single {@code weft node}, which can be given flags. */
  boolean takesWeftSettings() {
    return worksWithUrl() || this == IDLE;
  }

  /** As it is written on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

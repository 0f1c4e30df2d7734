package io.weft.bench;

import java.util.Locale;

/** What {@code --workloads} can name. */
enum Choice {
  ROUND_TRIP,
  STREAM,
  TOPIC,
  LARGE,
  PERSISTENT,
  LATENCY,
  EMBEDDED,
  VM,
  IDLE,
  SCALE;

  /** Whether it can run against a node that someone else has started. */
  boolean worksWithUrl() {
    return this != EMBEDDED && this != VM && this != IDLE;
  }

  /** As it is written on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

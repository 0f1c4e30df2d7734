package io.weft.bench.frozen;

import java.util.Locale;

/** What the topic does about a subscriber that falls behind its ring. */
public enum Policy {
  DROP,
  SPILL;

  /** As the node's settings write it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

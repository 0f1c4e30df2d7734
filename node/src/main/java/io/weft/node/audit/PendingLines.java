package io.weft.node.audit;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The lines of one trail that wait to be written, bounded in size and perhaps in rate. A line past
 * a bound is only counted. Not thread-safe.
 */
final class PendingLines {
  static final int MOST_CHARACTERS = 512 << 10;

  /** A limited trail takes a burst of about 25,000 logins, and then 400 a second. */
  static final int BURST_CHARACTERS = 4 << 20;

  static final int CHARACTERS_A_MILLISECOND = 64;

  private final boolean isRateLimited;
  private List<String> lines = new ArrayList<>();
  private int characters;
  private long dropped;
  private long allowance = BURST_CHARACTERS;
  private long refilledAt;

  /** Lines to write, and how many others were left out. */
  record Batch(List<String> lines, long dropped) {}

  /** {@code millis} is from a clock that never goes back, here and below. */
  PendingLines(boolean isRateLimited, long millis) {
    this.isRateLimited = isRateLimited;
    refilledAt = millis;
  }

  /** Makes the line only if there is room for it, so that a flood costs little. */
  void add(Supplier<String> line, long millis) {
    allowance =
        Math.min(BURST_CHARACTERS, allowance + (millis - refilledAt) * CHARACTERS_A_MILLISECOND);
    refilledAt = millis;
    if (characters >= MOST_CHARACTERS || allowance <= 0) {
      dropped++;
      return;
    }
    String made = line.get();
    lines.add(made);
    characters += made.length();
    allowance -= isRateLimited ? made.length() : 0;
  }

  boolean isEmpty() {
    return lines.isEmpty() && dropped == 0;
  }

  boolean isHalfFull() {
    return characters >= MOST_CHARACTERS / 2;
  }

  Batch take() {
    Batch batch = new Batch(lines, dropped);
    lines = new ArrayList<>();
    characters = 0;
    dropped = 0;
    return batch;
  }
}

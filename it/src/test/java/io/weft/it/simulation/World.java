package io.weft.it.simulation;

import io.weft.core.message.Address;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/** One run's only sources of time and chance, and its record of what happened. */
final class World {
  private static final long EPOCH_MILLIS = 1_700_000_000_000L;

  final Random random;
  final Map<Event, Long> counts = new EnumMap<>(Event.class);

  /** The partition of each destination that a consumer has found. */
  final Map<Address, Integer> homes = new HashMap<>();

  final SimulatedPaths paths = new SimulatedPaths(this);
  final CommitWatch commits = new CommitWatch(this);
  final SimulatedPeers peers = new SimulatedPeers(this);

  /**
   * Whether the clients are on other hosts than the node, so that their direct paths are linked.
   */
  boolean isLinked;

  /** The faults and the new work have ended, and what is left should drain. */
  boolean quiet;

  private final boolean tracing = Boolean.getBoolean("weft.trace");
  private long nanos;
  private long fingerprint;

  World(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  long nanos() {
    return nanos;
  }

  long millis() {
    return EPOCH_MILLIS + nanos / 1_000_000;
  }

  void advance(int mostMicros) {
    nanos += 1000L * between(1, mostMicros);
  }

  void skip(long moreNanos) {
    nanos += moreNanos;
  }

  Clock wallClock() {
    return ((InstantSource) () -> Instant.ofEpochMilli(millis())).withZone(ZoneOffset.UTC);
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  int between(int least, int most) {
    return least + random.nextInt(most - least + 1);
  }

  /** From 1 to {@code most}, with each order of magnitude about as likely as the next. */
  int upTo(int most) {
    int least =
        Integer.highestOneBit(most)
            >> random.nextInt(Integer.SIZE - Integer.numberOfLeadingZeros(most));
    return between(least, Math.min(most, 2 * least - 1));
  }

  int anyOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void note(Event event, Object subject) {
    counts.merge(event, 1L, Long::sum);
    fingerprint = 31 * (31 * fingerprint + event.ordinal()) + nanos;
    if (tracing) {
      System.out.println(nanos / 1000 + " us " + event + " " + subject);
    }
  }

  /** A hash of every event and its time. */
  long fingerprint() {
    return fingerprint;
  }

  void check(boolean holds, String otherwise, Object subject) {
    if (!holds) {
      throw new AssertionError(otherwise + ": " + subject);
    }
  }
}

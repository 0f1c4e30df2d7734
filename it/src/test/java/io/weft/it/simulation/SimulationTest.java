package io.weft.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs {@code -Dweft.seeds} seeds from 1, or that many (by default one) from {@code -Dweft.seed}.
 */
@Tag("computing")
class SimulationTest {
  private static final int USUAL_SEEDS = 300;
  private static final Logger NODE_LOG = Logger.getLogger("io.weft.node");
  private static final Logger CLIENT_LOG = Logger.getLogger("io.weft.jms");

  @BeforeAll
  static void hideTheLogOfLostLinks() {
    NODE_LOG.setLevel(Level.SEVERE);
    CLIENT_LOG.setLevel(Level.SEVERE);
  }

  @AfterAll
  static void showTheLog() {
    NODE_LOG.setLevel(null);
    CLIENT_LOG.setLevel(null);
  }

  @Test
  @Timeout(
      value = 365,
      unit = TimeUnit.DAYS) // Each seed is bounded, but any number may be asked for.
  void everyPromiseHoldsUnderEveryFault() {
    Long chosen = Long.getLong("weft.seed");
    long first = chosen == null ? 1 : chosen;
    long seeds = Long.getLong("weft.seeds", chosen == null ? USUAL_SEEDS : 1);
    Map<Event, Long> counts = new EnumMap<>(Event.class);

    for (long seed = first; seed < first + seeds; seed++) {
      Map<Event, Long> run = Simulation.run(seed).counts;
      run.forEach((event, count) -> counts.merge(event, count, Long::sum));
    }

    System.out.println(seeds + " seeds: " + counts);
    if (seeds >= USUAL_SEEDS) {
      assertThat(counts.keySet()).containsAll(EnumSet.allOf(Event.class));
    }
  }

  @Test
  void aSeedGivesTheSameRunEveryTime() {
    Assumptions.assumeFalse(Boolean.getBoolean("weft.trace"), "a trace should show one run");
    List<Long> first = fingerprints();

    assertThat(fingerprints()).isEqualTo(first).doesNotHaveDuplicates();
  }

  private static List<Long> fingerprints() {
    return LongStream.rangeClosed(1, 5)
        .mapToObj(seed -> Simulation.run(seed).fingerprint())
        .toList();
  }
}

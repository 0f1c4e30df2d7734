package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** Random use and random faults, beside a model. {@code -Djournal.seeds=N} runs more of them. */
class ModelTest {
  private static final Logger LOG = Logger.getLogger("io.weft.node");

  @Test
  void recoveryYieldsWholeTurnsInOrderAndEveryConfirmedOne() {
    Level level = LOG.getLevel();
    LOG.setLevel(Level.SEVERE);
    try {
      for (long seed = 0; seed < Long.getLong("journal.seeds", 300); seed++) {
        run(seed);
      }
    } finally {
      LOG.setLevel(level);
    }
  }

  @Test
  void aSeedReplaysExactly() {
    assertThat(run(7)).isEqualTo(run(7));
  }

  @Test
  void theSeedsRecoverFromIndexesToo() throws IOException {
    long outlined = 0;
    for (long seed = 0; seed < 5; seed++) {
      Simulation simulation = new Simulation(seed);
      simulation.run();
      outlined += simulation.outlined;
    }
    assertThat(outlined).isGreaterThan(100);
  }

  private static long run(long seed) {
    try {
      return new Simulation(seed).run();
    } catch (IOException | RuntimeException | AssertionError e) {
      throw new AssertionError("Seed " + seed + " failed: " + e, e);
    }
  }
}

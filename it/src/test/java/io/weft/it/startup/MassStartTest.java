package io.weft.it.startup;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.startup.Stampede.Measure;
import io.weft.it.startup.Stampede.Outcome;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MassStartTest {
  private static final Set<Measure> ALL = EnumSet.allOf(Measure.class);

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void togetherTheMeasuresSpareTheRouteServiceAndTheFirstNode(long seed) {
    Outcome without = run(seed, Set.of());
    Outcome with = run(seed, ALL);

    assertThat(with.queries()).isLessThan(without.queries() / 10);
    assertThat(with.peakRate()).isLessThan(without.peakRate() / 2);
    assertThat(without.busiestAtFirst()).isEqualTo(100);
    assertThat(with.busiestAtFirst()).isLessThanOrEqualTo(30);
    assertThat(with.busiestAtLast()).isLessThanOrEqualTo(30);
    assertThat(with.millis()).isLessThan(without.millis());
  }

  @Test
  void eachMeasureHelpsByItself() {
    Outcome without = run(1, Set.of());

    assertThat(run(1, Set.of(Measure.CACHE)).queries()).isLessThan(without.queries() / 2);
    assertThat(run(1, Set.of(Measure.BACK_OFF)).queries()).isLessThan(without.queries() / 2);
    assertThat(run(1, Set.of(Measure.OWN_PLACE)).busiestAtFirst()).isLessThanOrEqualTo(30);
  }

  @Test
  void aSeedAlwaysGivesTheSameOutcome() {
    assertThat(Stampede.run(7, ALL)).isEqualTo(Stampede.run(7, ALL));
  }

  private static Outcome run(long seed, Set<Measure> measures) {
    Outcome outcome = Stampede.run(seed, measures);
    System.out.println("Seed " + seed + " with " + measures + ": " + outcome);
    assertThat(outcome.connected()).isEqualTo(Stampede.CLIENTS * Stampede.CONNECTIONS_EACH);
    return outcome;
  }
}

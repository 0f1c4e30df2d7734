package io.weft.rdma.feed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NoticeTallyTest {
  private final NoticeTally tally = new NoticeTally();

  @Test
  void whatWasSentBeforeTheFirstIsNotLost() {
    tally.count(1000);
    tally.count(1001);

    assertThat(tally.heard()).isEqualTo(2);
    assertThat(tally.lost()).isZero();
  }

  @Test
  void aGapIsLostUntilItsNoticesComeLate() {
    tally.count(1);
    tally.count(5);
    assertThat(tally.lost()).isEqualTo(3);

    tally.count(3);
    assertThat(tally.lost()).isEqualTo(2);
  }

  @Test
  void aDuplicateMakesNoNegativeLoss() {
    tally.count(1);
    tally.count(1);

    assertThat(tally.lost()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void inAnyOrderJustTheMissingAreLost(int seed) {
    Random random = new Random(seed);
    List<Integer> numbers = new ArrayList<>(List.of(1, 1000));
    IntStream.range(2, 1000).filter(unused -> random.nextInt(20) > 0).forEach(numbers::add);
    Collections.shuffle(numbers, random);

    numbers.forEach(tally::count);

    assertThat(tally.heard()).isEqualTo(numbers.size());
    assertThat(tally.lost()).isEqualTo(1000L - numbers.size());
  }
}

package io.weft.client.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkMoverTest {
  @ParameterizedTest
  @CsvSource({"0,2000", "1,4000", "5,64000", "6,64000", "2000000000,64000"})
  void pausesDoubleUpToAMinuteLessUpToHalf(int attempts, long full) {
    Random jitter = new Random(attempts);
    assertThat(Stream.generate(() -> LinkMover.pauseMillis(attempts, jitter)).limit(100))
        .allSatisfy(pause -> assertThat(pause).isBetween(full / 2, full))
        .anySatisfy(pause -> assertThat(pause).isLessThan(full * 6 / 10))
        .anySatisfy(pause -> assertThat(pause).isGreaterThan(full * 9 / 10));
  }
}

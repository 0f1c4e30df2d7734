package io.weft.core.path;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class MarkTest {
  @Property(seed = "1")
  void aCountIsFoundFromOneNearItHoweverOftenTheMarkHasWrapped(
      @ForAll @LongRange(max = 1L << 50) long count,
      @ForAll @IntRange(min = -1_000_000_000, max = 1_000_000_000) int error,
      @ForAll int bytes) {
    assertThat(Mark.count(Mark.after(0, (int) count, bytes), count + error)).isEqualTo(count);
  }
}

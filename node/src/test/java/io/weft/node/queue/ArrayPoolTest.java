package io.weft.node.queue;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ArrayPoolTest {
  @Property(tries = 300, seed = "7")
  void anArrayFitsCloselyAndServesItsLengthAgain(
      @ForAll @IntRange(min = 1, max = 4 << 20) int length) {
    ArrayPool spares = new ArrayPool(8 << 20);
    StoredMessage first = spares.take(length);
    spares.offer(first);

    assertThat(first.bytes.length).isBetween(length, length + Math.max(63, length / 16));
    assertThat(spares.take(length)).isSameAs(first);
    assertThat(spares.take(length)).isNotSameAs(first);
  }

  @Test
  void itKeepsNoMoreThanItsLimitAndDropsASizeThatIsOutOfUse() {
    ArrayPool spares = new ArrayPool(1500);
    StoredMessage kept = spares.take(1000);
    StoredMessage excess = spares.take(1000);
    spares.offer(kept);
    spares.offer(excess);
    spares.trim();
    assertThat(spares.take(1000)).isSameAs(kept);
    assertThat(spares.take(1000)).isNotSameAs(excess);

    spares.offer(kept);
    spares.trim();
    spares.trim();

    assertThat(spares.take(1000)).isNotSameAs(kept);
  }
}

package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryPoolTest {
  private static final int LIMIT = 16 << 20;

  /** Holders ask for small and large amounts, and let go at random. The clock stands still. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void everyWaiterIsServedAndTheTotalStaysBounded(long seed) {
    Random random = new Random(seed);
    MemoryPool pool = new MemoryPool(LIMIT);
    List<Reservation> holders =
        Stream.generate(() -> new Reservation(pool, () -> {})).limit(30).toList();
    long[] asked = new long[holders.size()];
    int[] askedAt = new int[holders.size()];

    for (int step = 0; step < 20_000; step++) {
      int i = random.nextInt(holders.size());
      Reservation holder = holders.get(i);
      if (asked[i] == 0) {
        asked[i] = 1 + random.nextInt(i < 5 ? LIMIT : LIMIT / 16);
        askedAt[i] = step;
        holder.await(asked[i], false);
      } else if (holder.await(asked[i], false)) {
        holder.hold(0);
        asked[i] = 0;
      } else {
        assertThat(step - askedAt[i]).as("steps waited").isLessThan(3_000);
      }
      assertThat(pool.used())
          .isEqualTo(holders.stream().mapToLong(each -> each.held).sum())
          .isLessThanOrEqualTo(LIMIT + LIMIT / 4);
    }

    holders.forEach(each -> each.hold(0));
    assertThat(pool.used()).isZero();
    assertThat(pool.isContended()).isFalse();
  }
}

package io.weft.client.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ReturnedMessagesTest {
  private static final int LENGTH = 1 << 20;
  private static final long COUNTED = LENGTH - Reservation.UNCOUNTED;

  private final MemoryPool pool = new MemoryPool(4L * LENGTH);
  private final ReturnedMessages returned = new ReturnedMessages(pool, LENGTH);

  @Test
  void aThreadHoldsOnlyItsLastMessageAndOnlyUntilItReceivesAgain() {
    returned.add("orders", LENGTH, 0);
    returned.add("invoices", LENGTH, 0);
    assertThat(pool.used()).isEqualTo(COUNTED);

    returned.releaseOwn();

    assertThat(pool.used()).isZero();
  }

  @Test
  void closingAConsumerReleasesOnlyItsOwnMessage() {
    returned.add("orders", LENGTH, 0);

    returned.releaseOf("invoices");
    assertThat(pool.used()).isEqualTo(COUNTED);
    returned.releaseOf("orders");
    assertThat(pool.used()).isZero();
  }

  @Test
  void aMessageCountsForTenSecondsAtMost() {
    returned.add("orders", LENGTH, 0);

    returned.tick(TimeUnit.SECONDS.toNanos(9));
    assertThat(pool.used()).isEqualTo(COUNTED);
    returned.tick(TimeUnit.SECONDS.toNanos(10));
    assertThat(pool.used()).isZero();
  }

  @Test
  void anotherThreadsMessageCountsUntilThatThreadHasEnded() throws InterruptedException {
    Thread other = new Thread(() -> returned.add("orders", LENGTH, 0));
    other.start();
    other.join();

    returned.releaseOwn();
    assertThat(pool.used()).isEqualTo(COUNTED);
    returned.tick(0);
    assertThat(pool.used()).isZero();
  }
}

package io.weft.core.multiplex;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ReceiveWindowTest {
  private long nanos;

  private ReceiveWindow window(SublinkBudget budget) {
    return new ReceiveWindow(budget, () -> nanos);
  }

  /** Has a sender use all its credit, again and again, on a network of this speed. */
  private int stream(ReceiveWindow window, int firstCredit, long bytesPerSecond)
      throws IOException {
    int credit = firstCredit;
    for (int round = 0; round < 40; round++) {
      nanos += TimeUnit.SECONDS.toNanos(credit) / bytesPerSecond;
      window.onArrival(credit, true);
      window.onRead(credit);
      assertThat(window.isCreditDue()).isTrue();
      credit = window.grant();
    }
    return credit;
  }

  @Test
  void aWindowHoldsAboutASecondOfWhatTheNetworkCarries() throws IOException {
    ReceiveWindow window = window(new SublinkBudget(1 << 30));
    int credit = stream(window, ReceiveWindow.SMALLEST, 100_000_000);
    assertThat(window.size()).isEqualTo(ReceiveWindow.LARGEST);

    credit = stream(window, credit, 100_000);
    assertThat(window.size()).isBetween(50_000, 100_000);

    stream(window, credit, 1000);
    assertThat(window.size()).isEqualTo(ReceiveWindow.SMALLEST);
  }

  @Test
  void aWindowThatHoldsNobodyBackStaysSmall() throws IOException {
    ReceiveWindow window = window(new SublinkBudget(1 << 30));
    for (int i = 0; i < 1000; i++) {
      window.onArrival(1000, false);
      window.onRead(1000);
      assertThat(window.grant()).isEqualTo(1000);
    }
  }

  @Test
  void busyWindowsShareOneBudget() throws IOException {
    SublinkBudget budget = new SublinkBudget(4 << 20);
    long sum = 0;
    for (int i = 0; i < 1000; i++) {
      ReceiveWindow window = window(budget);
      stream(window, ReceiveWindow.SMALLEST, 100_000_000);
      sum += window.size() - ReceiveWindow.SMALLEST;
      assertThat(i >= 30 || window.size() > ReceiveWindow.SMALLEST).isTrue();
    }
    assertThat(sum).isLessThanOrEqualTo(4 << 20).isEqualTo((4 << 20) - budget.free());
  }
}

package io.weft.rdma.verbs;

import io.weft.core.settings.Printable;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;

/**
 * Charges the {@link PinBudget} for the queues that a card's driver pins. No driver tells their
 * size, so this estimates it by mlx5's rules, and charges every device alike. Closing a charge
 * refunds it.
 */
public final class QueueMemory {
  public static final int COMPLETION_BYTES = 64;

  /** A send with 256 inline bytes, rounded up to a power of two. */
  private static final int SEND_BYTES = 512;

  private static final int RECEIVE_BYTES = 16;

  private QueueMemory() {}

  public static AutoCloseable chargePair(Device device, int sends, int receives, Need need)
      throws IOException {
    return charge(
        device, powerOfTwo(sends) * SEND_BYTES + powerOfTwo(receives) * RECEIVE_BYTES, need);
  }

  public static AutoCloseable chargeCompletions(Device device, int entries, Need need)
      throws IOException {
    return charge(device, powerOfTwo(entries + 1) * COMPLETION_BYTES, need);
  }

  private static long powerOfTwo(int count) {
    return Long.highestOneBit(2L * count - 1);
  }

  private static AutoCloseable charge(Device device, long bytes, Need need) throws IOException {
    PinBudget budget = PinBudget.PROCESS;
    long pinned = ProtectionDomain.inWholePages(bytes);
    if (!budget.tryCharge(pinned, need)) {
      throw budget.refusal(
          "Cannot pin "
              + Printable.size(pinned)
              + " for a queue on "
              + device.name()
              + ": "
              + budget.explain(need),
          need);
    }
    return () -> budget.refund(pinned, need);
  }
}

package io.weft.core.multiplex;

import java.io.IOException;
import java.util.function.LongSupplier;

/**
 * Counts the credit that one sublink gives its peer. The window is the sum of the peer's credit,
 * the bytes that wait to be read, and the credit that is owed for bytes that have been read.
 *
 * <p>The window doubles while it holds the sender back and passes quickly, and halves when it takes
 * long to pass. So on a slow network one sublink's bytes never delay another's heartbeats by much
 * more than a second. Not thread-safe.
 */
final class ReceiveWindow {
  static final int SMALLEST = 8 * 1024;
  static final int LARGEST = 1024 * 1024;

  private static final long QUICK_NANOS = 500_000_000;
  private static final long SLOW_NANOS = 2 * QUICK_NANOS;

  private final SublinkBudget budget;
  private final LongSupplier clock;
  private int size = SMALLEST;
  private int peersCredit = SMALLEST;
  private int owed;

  /** By how much the window is yet to shrink, as its bytes are read. */
  private int excess;

  /** A round lasts until a window's worth of bytes has arrived. */
  private long roundBegan;

  private int arrivedInRound;
  private boolean heldBackInRound;

  ReceiveWindow(SublinkBudget budget, LongSupplier clock) {
    this.budget = budget;
    this.clock = clock;
    roundBegan = clock.getAsLong();
  }

  int size() {
    return size;
  }

  /** Counts a frame's bytes, at its header. */
  void onArrival(int bytes, boolean isSenderHeldBack) throws IOException {
    spend(bytes);
    heldBackInRound |= isSenderHeldBack;
    arrivedInRound += bytes;
    if (arrivedInRound >= size) {
      endRound();
    }
  }

  private void spend(int bytes) throws IOException {
    if (bytes > peersCredit) {
      throw new IOException("the other end has used more credit on a sublink than it had");
    }
    peersCredit -= bytes;
  }

  private void endRound() {
    long now = clock.getAsLong();
    int growth = Math.min(size, LARGEST - size);
    if (now - roundBegan > SLOW_NANOS) {
      excess = Math.min(size / 2, size - SMALLEST);
    } else if (heldBackInRound && now - roundBegan < QUICK_NANOS && budget.allows(growth)) {
      budget.take(growth);
      size += growth;
      owed += growth;
    }
    roundBegan = now;
    arrivedInRound = 0;
    heldBackInRound = false;
  }

  void onRead(int bytes) {
    owed += bytes;
    if (excess > 0) {
      excess -= shrink(excess);
    }
  }

  /** Shrinks as far as the credit that the peer has given back, and that which is owed, allow. */
  void onUnused(int bytes) throws IOException {
    spend(bytes);
    owed += bytes;
    shrink(size);
    excess = 0;
  }

  private int shrink(int most) {
    int bytes = Math.min(Math.min(most, owed), size - SMALLEST);
    size -= bytes;
    owed -= bytes;
    budget.giveBack(bytes);
    return bytes;
  }

  /** Whether credit is owed that is worth a write of its own. */
  boolean isCreditDue() {
    return owed >= size / 2;
  }

  /** Whether credit is owed that is worth adding to another frame. */
  boolean isCreditWelcome() {
    return owed >= size / 8;
  }

  /** Returns the credit that is owed, which the caller must send. */
  int grant() {
    int bytes = owed;
    peersCredit += bytes;
    owed = 0;
    return bytes;
  }

  /** Call it once, last. */
  void close() {
    budget.giveBack(size - SMALLEST);
  }
}

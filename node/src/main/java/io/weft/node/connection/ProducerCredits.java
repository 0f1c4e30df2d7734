package io.weft.node.connection;

import io.weft.node.memory.MemoryAccount;
import io.weft.node.store.Store;
import java.util.ArrayList;
import java.util.List;

/** The node's budget of producer credit: the bytes that producers may send without waiting. */
public final class ProducerCredits {
  /** Every route may have a window of this size, whatever the budget says. */
  static final int SMALLEST = 8 * 1024;

  static final int LARGEST = 1 << 20;

  private final List<InboundRoute> starved = new ArrayList<>();
  private final Store store;
  private final MemoryAccount account;
  private long left;

  public ProducerCredits(long budget, Store store, MemoryAccount account) {
    left = budget;
    this.store = store;
    this.account = account;
  }

  /** False while so much waits for the disk that persistent senders should get no credit. */
  boolean isDiskKeepingUp() {
    return store.isKeepingUp() && account.isDiskKeepingUp();
  }

  /**
   * Returns the next size of a credit window that is being used up: double, if the budget allows.
   */
  int widen(int window) {
    if (window >= LARGEST || left < window) {
      return window;
    }
    left -= window;
    return 2 * window;
  }

  void close(InboundRoute route, int window) {
    left += window - SMALLEST;
    starved.remove(route);
  }

  void starve(InboundRoute route) {
    starved.add(route);
  }

  /** Housekeeping, about once a second. */
  public void tick() {
    starved.forEach(InboundRoute::warnIfStuck);
  }

  /** Tops up the routes whose destinations have room again, and tells whether there were any. */
  public boolean feedStarved() {
    int kept = 0;
    int count = starved.size();
    for (int i = 0; i < count; i++) {
      InboundRoute route = starved.get(i);
      if (!route.tryTopUp()) {
        starved.set(kept++, route);
      }
    }
    while (starved.size() > kept) {
      starved.remove(starved.size() - 1);
    }
    return kept < count;
  }
}

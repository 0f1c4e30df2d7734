package io.weft.core.multiplex;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that busy sublinks may take beyond {@link Sublink#HEAP_BYTES} each: for larger windows,
 * and for frames that wait for a full link. Any thread may call.
 */
public final class SublinkBudget {
  public static final SublinkBudget PROCESS =
      new SublinkBudget(Runtime.getRuntime().maxMemory() / 32);

  /** One taker gets at most this fraction of what is free, so that later ones get some too. */
  private static final int SHARE = 8;

  private final AtomicLong free;

  public SublinkBudget(long bytes) {
    free = new AtomicLong(bytes);
  }

  long free() {
    return free.get();
  }

  /** Whether so many bytes may be taken now. */
  boolean allows(int bytes) {
    return bytes <= free.get() / SHARE;
  }

  void take(int bytes) {
    free.addAndGet(-bytes);
  }

  void giveBack(int bytes) {
    free.addAndGet(bytes);
  }
}

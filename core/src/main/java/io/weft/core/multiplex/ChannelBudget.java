package io.weft.core.multiplex;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that busy channels may take beyond {@link LinkChannel#HEAP_BYTES} each: for larger
 * windows, and for the rest of a large frame that a link has taken in part. Any thread may call.
 */
public final class ChannelBudget {
  public static final ChannelBudget PROCESS =
      new ChannelBudget(Runtime.getRuntime().maxMemory() / 32);

  /** One taker gets at most this fraction of what is free, so that later ones get some too. */
  private static final int SHARE = 8;

  private final AtomicLong free;

  public ChannelBudget(long bytes) {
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

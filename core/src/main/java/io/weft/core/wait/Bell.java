package io.weft.core.wait;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicBoolean;

/** Wakes the {@link Sleeper} that serves a link, and runs that link's callback on its thread. */
public final class Bell {
  private final Sleeper sleeper;
  private final Selector selector;
  private final Runnable onRing;
  private final AtomicBoolean ringing = new AtomicBoolean();

  Bell(Sleeper sleeper, Selector selector, Runnable onRing) {
    this.sleeper = sleeper;
    this.selector = selector;
    this.onRing = onRing;
  }

  /** Wakes the sleeper. Any thread may call, at any time, also after the sleeper has closed. */
  public void ring() {
    if (ringing.compareAndSet(false, true)) {
      sleeper.execute(this::answer);
    }
  }

  private void answer() {
    ringing.set(false);
    onRing.run();
  }

  /**
   * Rings this bell whenever a non-blocking channel is readable.
   *
   * @param onReady runs first, on the sleeper's thread
   */
  public SelectionKey watch(SelectableChannel channel, Runnable onReady) throws IOException {
    Runnable both =
        () -> {
          onReady.run();
          onRing.run();
        };
    return channel.register(selector, SelectionKey.OP_READ, both);
  }
}

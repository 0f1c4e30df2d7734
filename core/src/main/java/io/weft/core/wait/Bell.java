package io.weft.core.wait;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.concurrent.atomic.AtomicBoolean;

/** Wakes the {@link Sleeper} that serves a link, and runs that link's callback on its thread. */
public final class Bell {
  private final Sleeper sleeper;
  private final Runnable answer = this::answer;
  private final Runnable onRing;
  private final AtomicBoolean ringing = new AtomicBoolean();

  Bell(Sleeper sleeper, Runnable onRing) {
    this.sleeper = sleeper;

    this.onRing = onRing;
  }

  public Sleeper sleeper() {
    return sleeper;
  }

  /** Wakes the sleeper. Any thread may call, at any time, also after the sleeper has closed. */
  public void ring() {
    if (ringing.compareAndSet(false, true)) {
      sleeper.execute(answer);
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
    return watch(channel, Sleeper.Meaning.DATA, onReady);
  }

  /**
   * The same, for a channel that becomes readable only when its peer has gone, which is not urgent.
   */
  public void watchForEnd(SelectableChannel channel, Runnable onReady) throws IOException {
    watch(channel, Sleeper.Meaning.END, onReady);
  }

  private SelectionKey watch(SelectableChannel channel, Sleeper.Meaning meaning, Runnable onReady)
      throws IOException {
    return sleeper.watch(
        channel,
        meaning,
        () -> {
          onReady.run();
          onRing.run();
        });
  }
}

package io.weft.rdma.cm;

import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import java.io.IOException;
import java.lang.System.Logger.Level;

/**
 * The completion thread, which sleeps on a channel for the threads that do not. Any thread may
 * call.
 */
final class Relay implements AutoCloseable {
  private final Sleeper sleeper = new Sleeper();
  private final Thread thread = Daemons.create("weft-rdma-completions", this::run);
  private volatile boolean stopped;

  Relay() throws IOException {
    thread.start();
  }

  Sleeper sleeper() {
    return sleeper;
  }

  private void run() {
    try (sleeper) {
      while (!stopped) {
        sleeper.sleep(Integer.MAX_VALUE);
      }
    } catch (IOException e) {
      System.getLogger("io.weft.rdma").log(Level.ERROR, "The completion thread has failed", e);
    }
  }

  @Override
  public void close() {
    stopped = true;
    sleeper.execute(() -> {});
    Quietly.join(thread, Long.MAX_VALUE);
  }
}

package io.weft.core.wait;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/**
 * The one place where an I/O thread sleeps. Bells and tasks from other threads run inside {@link
 * #sleep}, on that thread.
 */
public final class Sleeper implements Executor, AutoCloseable {
  private final Selector selector = Selector.open();
  private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private volatile boolean asleep;

  public Sleeper() throws IOException {}

  /** Makes a bell whose {@code onRing} runs on the sleeping thread. Any thread may call. */
  public Bell newBell(Runnable onRing) {
    return new Bell(this, selector, onRing);
  }

  /** Has the sleeping thread run a task. Any thread may call. */
  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (asleep) {
      selector.wakeup();
    }
  }

  /** Runs the tasks that are waiting, with no system call, and returns how many there were. */
  public int runTasks() {
    int count = 0;
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
      count++;
    }
    return count;
  }

  /**
   * Sleeps until a bell rings, a task comes or the time is up.
   *
   * @param millis 0 polls without sleeping
   * @return how many bells and tasks ran
   */
  public int sleep(long millis) throws IOException {
    asleep = millis > 0;
    try {
      return (millis > 0 && tasks.isEmpty()
              ? selector.select(Sleeper::answer, millis)
              : selector.selectNow(Sleeper::answer))
          + runTasks();
    } finally {
      asleep = false;
    }
  }

  private static void answer(SelectionKey key) {
    ((Runnable) key.attachment()).run();
  }

  @Override
  public void close() {
    Quietly.close(selector);
  }
}

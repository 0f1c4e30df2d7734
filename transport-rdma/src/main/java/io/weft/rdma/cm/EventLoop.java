package io.weft.rdma.cm;

import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.DescriptorPoller;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/** A daemon thread that blocks in poll(2), and runs tasks in the order they were given. */
final class EventLoop implements Executor {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  private final DescriptorPoller poller = new DescriptorPoller();
  private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Thread thread;
  private boolean stopped;

  EventLoop(String name) throws IOException {
    thread = Daemons.create(name, this::run);
    thread.start();
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    poller.wake();
  }

  /** Watches a descriptor, which must stay open until the loop has stopped. */
  void watch(int descriptor, Runnable onReadable) {
    execute(() -> poller.watch(descriptor, onReadable));
  }

  /**
   * Stops the thread after the tasks already queued, and waits for it unless called on that thread.
   */
  void stop() {
    execute(() -> stopped = true);
    Quietly.join(thread, Long.MAX_VALUE);
  }

  private void run() {
    try (poller) {
      while (!stopped) {
        try {
          Runnable task = tasks.poll();
          if (task == null) {
            poller.poll();
          } else {
            task.run();
          }
        } catch (RuntimeException | OutOfMemoryError e) {
          LOG.log(Level.ERROR, "A task failed on " + thread.getName(), e);
        }
      }
    }
  }
}

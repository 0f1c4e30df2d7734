package io.weft.node.partition;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Carries calls and replies to one partition's thread, which runs them at the start of a turn. Any
 * thread may call.
 */
final class CallInbox {
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean isDrainDue = new AtomicBoolean();
  private volatile @Nullable Executor nextTurn;

  /** Has the tasks run from now on, those that have waited too. */
  void attach(Executor atNextTurn) {
    nextTurn = atNextTurn;
    atNextTurn.execute(this::drain);
  }

  /** Stops waking the thread, which is about to end. */
  void detach() {
    nextTurn = null;
  }

  void post(Runnable task) {
    tasks.add(task);
    Executor thread = nextTurn;
    if (thread != null && !isDrainDue.getAndSet(true)) {
      thread.execute(this::drain);
    }
  }

  /** What the tasks themselves post waits for a later turn. */
  private void drain() {
    isDrainDue.set(false);
    for (int left = tasks.size(); left > 0; left--) {
      tasks.remove().run();
    }
  }
}

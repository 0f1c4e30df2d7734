package io.weft.node.broker;

import io.weft.core.ring.Region;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** A host whose clock stands still, and whose jobs wait until the test runs them. */
final class QueuedHost implements Host {
  private final ArrayDeque<Job<Runnable>> jobs = new ArrayDeque<>();

  @Override
  public long millis() {
    return 0;
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    jobs.add(
        () -> {
          T result = job.run();
          return () -> onDone.accept(result);
        });
  }

  /** Tells whether there was a job to run. */
  boolean runOne() throws IOException {
    Job<Runnable> job = jobs.poll();
    if (job != null) {
      job.run().run();
    }
    return job != null;
  }

  @Override
  public Region allocate(int size) {
    return Region.allocate(size);
  }
}

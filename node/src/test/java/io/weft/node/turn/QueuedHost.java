package io.weft.node.turn;

import io.weft.core.ring.Region;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** A host whose clock moves, and whose jobs run, only when the test says so. */
public final class QueuedHost implements Host {
  private record Queued(Job<Runnable> job, Consumer<IOException> onFailure) {}

  private final ArrayDeque<Queued> jobs = new ArrayDeque<>();

  public long millis;
  public long nanos;
  public long maxHeap = Host.super.maxHeap();

  @Override
  public long millis() {
    return millis;
  }

  @Override
  public long nanos() {
    return nanos;
  }

  @Override
  public long maxHeap() {
    return maxHeap;
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    jobs.add(
        new Queued(
            () -> {
              T result = job.run();
              return () -> onDone.accept(result);
            },
            onFailure));
  }

  /** Tells whether there was a job to run. */
  public boolean runOne() throws IOException {
    Queued next = jobs.poll();
    if (next != null) {
      next.job.run().run();
    }
    return next != null;
  }

  public void runAll() throws IOException {
    while (!jobs.isEmpty()) {
      runOne();
    }
  }

  /** Reports a failure in place of running the next job. */
  public void failOne(IOException failure) {
    jobs.remove().onFailure.accept(failure);
  }

  @Override
  public Region allocate(int size) {
    return Region.allocate(size);
  }
}

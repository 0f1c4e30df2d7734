package io.weft.bench.workload;

import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A workload's threads. The first of them to fail ends the wait for the others. */
final class Crew implements AutoCloseable {
  /** What one thread does. */
  interface Job {
    void run() throws JMSException;
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final BlockingQueue<Future<Boolean>> ended = new LinkedBlockingQueue<>();
  private int running;

  void start(Job job) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              job.run();
              return true;
            });
    running++;
    threads.execute(
        () -> {
          task.run();
          ended.add(task);
        });
  }

  /** Lets the jobs run for this long, unless one fails. */
  void runFor(Duration time) throws JMSException, InterruptedException {
    Future<Boolean> job = ended.poll(time.toNanos(), TimeUnit.NANOSECONDS);
    if (job != null) {
      check(job);
      throw new JMSException("A thread of the workload ended too soon");
    }
  }

  void awaitAll() throws JMSException, InterruptedException {
    while (running > 0) {
      check(ended.take());
    }
  }

  private void check(Future<Boolean> job) throws JMSException, InterruptedException {
    running--;
    try {
      job.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof JMSException failure) {
        throw failure;
      }
      throw new IllegalStateException(e.getCause());
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}

package io.weft.node.journal;

import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the journal's blocking jobs on the {@link Host}. After the first failure it starts no job
 * and runs no callback.
 */
final class JournalJobs {
  /** Work that may block, and has no result. */
  interface Task {
    void run() throws IOException;
  }

  private final Disk disk;
  private @Nullable Host host;
  private Consumer<IOException> onFatal = failure -> {};
  private int outstanding;
  private boolean isStopped;

  JournalJobs(Disk disk) {
    this.disk = disk;
  }

  void start(Host host, Consumer<IOException> onFatal) {
    this.host = host;
    this.onFatal = onFatal;
  }

  void stop() {
    isStopped = true;
  }

  boolean isStopped() {
    return isStopped;
  }

  long nanos() {
    return host == null ? 0 : host.nanos();
  }

  boolean isIdle() {
    return outstanding == 0;
  }

  void run(Host.Line line, Task task, Runnable onDone) {
    call(
        line,
        () -> {
          task.run();
          return true;
        },
        done -> onDone.run());
  }

  <T> void call(Host.Line line, Host.Job<T> job, Consumer<T> onDone) {
    if (isStopped) {
      return;
    }
    Host started = Objects.requireNonNull(host, "The journal was not started.");
    outstanding++;
    started.offload(
        line,
        () -> attempt(job),
        result -> {
          outstanding--;
          if (!isStopped) {
            onDone.accept(result);
          }
        },
        failure -> {
          outstanding--;
          if (!isStopped) {
            isStopped = true;
            onFatal.accept(failure);
          }
        });
  }

  private <T> T attempt(Host.Job<T> job) throws IOException {
    try {
      return job.run();
    } catch (DamageException damage) {
      IndexWriter.discard(disk, damage.file);
      throw damage;
    }
  }
}

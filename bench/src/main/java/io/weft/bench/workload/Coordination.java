package io.weft.bench.workload;

import io.weft.bench.measure.SharedLongs;
import io.weft.cli.demo.NumberedMessages;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What the senders and the receivers of a workload tell each other. It goes through a shared file,
 * so that the provider carries nothing but the measured messages. Any thread may read.
 */
public final class Coordination {
  private static final int MOST_CONSUMERS = 4;
  private static final int READY = MOST_CONSUMERS;
  private static final int START_TIME = READY + 1;

  private final SharedLongs cells;

  /** Both sides give the same file, which is new to this workload. */
  public Coordination(Path file) throws IOException {
    cells = new SharedLongs(file, START_TIME + 1);
  }

  /** Says that every consumer exists, so that sending may start. */
  void markReady() {
    cells.set(READY, 1);
  }

  void awaitReady() throws IOException, InterruptedException {
    Deadline deadline = Deadline.afterMillis(NumberedMessages.PATIENCE_MILLIS);
    while (cells.get(READY) == 0) {
      if (deadline.hasPassed()) {
        throw new IOException("The receivers did not get ready");
      }
      Thread.sleep(10);
    }
  }

  /** For that consumer's thread. */
  void setReceived(int consumer, long count) {
    cells.set(consumer, count);
  }

  long received(int consumer) {
    return cells.get(consumer);
  }

  /** Takes {@link System#nanoTime}, which is one clock for all the processes of a host. */
  void setStartTime(long nanos) {
    cells.set(START_TIME, nanos);
  }

  long startTime() {
    return cells.get(START_TIME);
  }
}

package io.weft.bench.workload;

import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Schedule;
import jakarta.jms.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** What a server's process uses while its connections, each with a consumer, do nothing. */
final class Idle {
  static final int CONNECTIONS = 100;

  private Idle() {}

  /** In one long round, since heartbeats are seconds apart and the system counts in ticks. */
  static Figures run(Stage stage, Schedule schedule, long pid) throws Exception {
    for (int index = 0; index < CONNECTIONS; index++) {
      Session session = stage.connect();
      session.createConsumer(stage.queue(session, index));
    }
    Thread.sleep(schedule.warmUp().toMillis());
    long began = System.nanoTime();
    Duration before = used(pid);
    Thread.sleep(schedule.measured().toMillis());
    double percent = 100.0 * used(pid).minus(before).toNanos() / (System.nanoTime() - began);
    return Figures.of(Metric.CPU, List.of(percent));
  }

  private static Duration used(long pid) throws IOException {
    return ProcessHandle.of(pid)
        .flatMap(process -> process.info().totalCpuDuration())
        .orElseThrow(() -> new IOException("Cannot read the CPU time of process " + pid));
  }
}

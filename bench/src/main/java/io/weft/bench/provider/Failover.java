package io.weft.bench.provider;

import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.workload.Stage;
import io.weft.bench.workload.SteadySender;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A way for a leader to die, and how long a producer with default settings then waits. */
public enum Failover {
  KILLED("leader killed (SIGKILL)"),

  /** Its sockets stay open and say nothing, as when a host loses power. */
  SILENT("leader silent (SIGSTOP)");

  private final String title;

  Failover(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  /** Each round ends with one death. Throws unless every message is there once, and in order. */
  public Outcome measure(Undo undo, Schedule schedule, Path folder, MeasuredProvider provider)
      throws Exception {
    if (this == SILENT && !Files.isDirectory(Path.of("/proc/self"))) {
      return Outcome.skipped("it needs Linux");
    }
    Replicas replicas = Replicas.start(undo, folder, QuietNode.class);
    List<Double> millis = new ArrayList<>();
    try (Stage stage = new Stage(provider.factory(replicas.url(provider)), Clients.PREFIX);
        SteadySender sender = SteadySender.start(stage)) {
      sender.runFor(schedule.warmUp());
      while (millis.size() < schedule.rounds()) {
        sender.runFor(schedule.round());
        Replica leader = replicas.awaitSettled();
        millis.add(outage(leader, sender).toNanos() / 1e6);
        replicas.restart(leader);
        replicas.awaitSettled();
      }
      sender.finish();
    }
    return Outcome.measured(Figures.of(Metric.OUTAGE, millis));
  }

  /**
   * The old leader may have confirmed the send that is under way as it dies, so the one that counts
   * is the first to begin after that.
   */
  private Duration outage(Replica leader, SteadySender sender) throws Exception {
    long began = System.nanoTime();
    if (this == SILENT) {
      leader.freeze();
    } else {
      leader.kill();
    }
    sender.awaitNextSend();
    return Duration.ofNanos(System.nanoTime() - began);
  }
}

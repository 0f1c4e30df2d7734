package io.weft.bench;

import io.weft.bench.measure.Schedule;
import io.weft.bench.provider.MeasuredProvider;
import io.weft.bench.provider.PartitionedServer;
import io.weft.bench.report.Label;
import io.weft.bench.report.Label.Role;
import io.weft.bench.workload.PartitionLoad;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Plan} that measures partitions, on one node or on three replicas. */
final class PartitionPlan {
  /** So low that two cores can keep three journals at it, and the journals are the limit. */
  private static final long KIB_PER_SECOND = 1024;

  /** The same for replicas, where those cores must run nine journals and their Raft groups. */
  private static final long KIB_PER_SECOND_ON_REPLICAS = 512;

  private static final int PARTITIONS = 3;

  private final List<Cell> cells = new ArrayList<>();
  private final boolean isReplicated;
  private final Schedule schedule;
  private final long journalRate;
  private final String throttled;

  private PartitionPlan(boolean isReplicated, Schedule schedule) {
    this.isReplicated = isReplicated;
    this.schedule = schedule;
    long kib = isReplicated ? KIB_PER_SECOND_ON_REPLICAS : KIB_PER_SECOND;
    journalRate = kib * 1024;
    throttled = "with journals of " + kib + " KiB/s";
  }

  /** The rates and the transactions, all with journals of one rate. */
  static List<Cell> throttled(Options options, boolean isReplicated) {
    PartitionPlan plan =
        new PartitionPlan(
            isReplicated,
            isReplicated ? options.groupBalanceSchedule() : options.schedule(Role.WEFT));
    for (MeasuredProvider provider : options.weftProviders()) {
      plan.queues(provider);
      plan.commits(provider, plan.throttled, plan.journalRate);
    }
    return plan.cells;
  }

  /** A throttle weighs the bytes that a commit writes, and without one the syncs count most. */
  static List<Cell> unthrottledCommits(Options options, boolean isReplicated) {
    PartitionPlan plan =
        new PartitionPlan(
            isReplicated,
            isReplicated ? options.groupCommitSchedule() : options.schedule(Role.WEFT));
    options.weftProviders().forEach(provider -> plan.commits(provider, "with no throttle", 0));
    return plan.cells;
  }

  private void queues(MeasuredProvider provider) {
    String row = "persistent 1 KiB to three queues, " + throttled;
    String baseline = null;
    for (int partitions : new int[] {1, PARTITIONS}) {
      String subject = provider + ", " + partitions;
      PartitionedServer server =
          new PartitionedServer(provider, isReplicated, partitions, journalRate);
      add(row, subject, baseline, server, PartitionLoad.INDEPENDENT_QUEUES);
      baseline = subject;
    }
  }

  private void commits(MeasuredProvider provider, String condition, long rate) {
    PartitionedServer server = new PartitionedServer(provider, isReplicated, PARTITIONS, rate);
    add("transactions, " + condition, provider.toString(), null, server, PartitionLoad.COMMITS);
  }

  private void add(
      String row,
      String subject,
      @Nullable String baseline,
      PartitionedServer server,
      PartitionLoad load) {
    String title = (isReplicated ? "partitions on three replicas, " : "partitions, ") + row;
    String settings =
        "partitions=%d, journal bytes a second %s"
            .formatted(
                server.partitions(),
                server.journalRate() == 0 ? "unlimited" : server.journalRate());
    cells.add(
        new Cell(
            new Label(title, subject, Role.WEFT, baseline, settings, schedule),
            (undo, time, folder) -> server.measure(undo, time, folder, load)));
  }
}

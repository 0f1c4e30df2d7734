package io.weft.bench;

import io.weft.bench.measure.Schedule;
import io.weft.bench.provider.ArtemisPair;
import io.weft.bench.provider.Failover;
import io.weft.bench.provider.MeasuredProvider;
import io.weft.bench.provider.Replicas;
import io.weft.bench.report.Label;
import io.weft.bench.report.Label.Role;
import io.weft.bench.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The part of a {@link Plan} that measures replicas. */
final class ReplicaPlan {
  private static final String ROW = "persistent 1 KiB, the rate of 16 producers and a lone send";
  private static final String SETTINGS = "three replicas with defaults";
  private static final Duration START = Duration.ofSeconds(4);

  /** From one leader's death until it has caught up again. */
  private static final Duration RECOVERY = Duration.ofSeconds(5);

  private ReplicaPlan() {}

  static List<Cell> rates(Options options) {
    Schedule schedule = options.groupSchedule();
    List<Cell> cells = new ArrayList<>();
    for (MeasuredProvider provider : options.weftProviders()) {
      String single = provider.toString();
      if (options.floors()) {
        cells.add(
            rate(
                new Label(ROW, single, Role.FLOOR, null, "defaults", options.schedule(Role.WEFT)),
                new Subject.Started(provider, options.weftSettings())
                    .task(Workload.REPLICATED, 0)));
      }
      cells.add(
          rate(
              new Label(ROW, name(provider), Role.WEFT, single, SETTINGS, schedule),
              (undo, time, folder) -> Replicas.measure(undo, time, folder, provider)));
    }
    if (options.providers().contains(MeasuredProvider.ARTEMIS)) {
      cells.add(
          rate(
              new Label(ROW, "artemis-pair", Role.PEER, null, ArtemisPair.SETTINGS, schedule),
              ArtemisPair::measure));
    }
    return cells;
  }

  private static Cell rate(Label label, Cell.Task task) {
    return new Cell(label, START.plus(label.schedule().sequel().total()), task);
  }

  /** Over TCP unless that is left out, since a leader's host that dies is another host. */
  static List<Cell> failovers(Options options) {
    List<MeasuredProvider> providers = options.weftProviders();
    if (providers.isEmpty()) {
      return List.of();
    }
    MeasuredProvider provider =
        providers.contains(MeasuredProvider.WEFT_TCP)
            ? MeasuredProvider.WEFT_TCP
            : MeasuredProvider.WEFT_SHM;
    Schedule schedule = options.failoverSchedule();
    List<Cell> cells = new ArrayList<>();
    for (Failover failover : Failover.values()) {
      cells.add(
          new Cell(
              new Label(failover.title(), name(provider), Role.WEFT, null, SETTINGS, schedule),
              START.plus(RECOVERY.multipliedBy(schedule.rounds())),
              (undo, time, folder) -> failover.measure(undo, time, folder, provider)));
    }
    return cells;
  }

  private static String name(MeasuredProvider provider) {
    return provider + "-replicas";
  }
}

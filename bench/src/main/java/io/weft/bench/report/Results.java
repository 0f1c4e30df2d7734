package io.weft.bench.report;

import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Spread;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The measurements of a run so far, and how Weft's compare with the others. */
public final class Results {
  record Result(Label label, Outcome outcome) {
    Optional<Spread> spread(Metric metric) {
      return outcome.figures().spread(metric);
    }
  }

  /** How many times better a median is than another subject's. */
  record Ratio(Label against, double times) {}

  private final Map<String, List<Result>> rows = new LinkedHashMap<>();

  public void add(Label label, Outcome outcome) {
    rows.computeIfAbsent(label.row(), row -> new ArrayList<>()).add(new Result(label, outcome));
  }

  public boolean anyFailed() {
    return rows.values().stream().flatMap(List::stream).anyMatch(Results::failed);
  }

  Map<String, List<Result>> rows() {
    return rows;
  }

  /**
   * For Weft: against the fastest peer, a rate against its baseline and the floors, and a time
   * against its baseline. A peer that failed may have been the fastest, so then there is no ratio
   * to the peers.
   */
  List<Ratio> ratios(Result result, Metric metric) {
    Label label = result.label();
    if (label.role() != Label.Role.WEFT || !metric.comparesSubjects()) {
      return List.of();
    }
    List<Result> row = rows.getOrDefault(label.row(), List.of());
    List<Result> peers =
        row.stream().filter(each -> each.label().role() == Label.Role.PEER).toList();
    List<Ratio> ratios = new ArrayList<>();
    if (peers.stream().noneMatch(Results::failed)) {
      peers.stream()
          .flatMap(peer -> ratio(result, peer, metric).stream())
          .min(Comparator.comparingDouble(Ratio::times))
          .ifPresent(ratios::add);
    }
    yardsticks(label, row, metric)
        .forEach(other -> ratio(result, other, metric).ifPresent(ratios::add));
    return ratios;
  }

  /** A subject whose baseline is a floor has that one alone. */
  private static List<Result> yardsticks(Label label, List<Result> row, Metric metric) {
    Predicate<Result> isBaseline = each -> each.label().subject().equals(label.baseline());
    Predicate<Result> isFloor = each -> each.label().role() == Label.Role.FLOOR;
    boolean hasOwnFloor = row.stream().anyMatch(isBaseline.and(isFloor));
    return row.stream()
        .filter(hasOwnFloor || metric != Metric.RATE ? isBaseline : isBaseline.or(isFloor))
        .toList();
  }

  private static Optional<Ratio> ratio(Result ours, Result theirs, Metric metric) {
    return ours.spread(metric)
        .flatMap(
            value ->
                theirs
                    .spread(metric)
                    .map(other -> metric.advantage(value.median(), other.median())))
        .filter(Double::isFinite)
        .map(times -> new Ratio(theirs.label(), times));
  }

  private static boolean failed(Result result) {
    return result.outcome().status() == Outcome.Status.FAILED;
  }
}

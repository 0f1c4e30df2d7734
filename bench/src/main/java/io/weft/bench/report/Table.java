package io.weft.bench.report;

import io.weft.bench.measure.CpuMeter.Party;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Spread;
import io.weft.bench.report.Results.Ratio;
import io.weft.bench.report.Results.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The figures as text: a paragraph for each workload and metric, with a line for each subject. */
public final class Table {
  private static final String CPU_COLUMNS = "%11s%9s%11s";
  private static final String CPU_TITLES =
      CPU_COLUMNS.formatted("CPU: server", "senders", "receivers");

  private Table() {}

  public static List<String> lines(Results results) {
    List<String> lines = new ArrayList<>();
    results.rows().forEach((title, row) -> addRow(lines, results, title, row));
    lines.add("A figure is the median of its rounds, with their range in brackets.");
    lines.add(
        "\"3.0x artemis\" is three times better than Artemis, where that was the faster peer.");
    lines.add("CPU is the share of one core that a process used in the rounds.");
    return lines;
  }

  private static void addRow(List<String> lines, Results results, String title, List<Result> row) {
    List<String> unmeasured =
        row.stream()
            .filter(each -> each.outcome().status() != Outcome.Status.MEASURED)
            .map(Table::excuse)
            .toList();
    int before = lines.size();
    for (Metric metric : Metric.values()) {
      List<String> figures =
          row.stream()
              .flatMap(
                  each ->
                      each
                          .spread(metric)
                          .map(spread -> line(results, each, metric, spread, hasCpu(row)))
                          .stream())
              .toList();
      if (!figures.isEmpty()) {
        lines.add("%s: %s (%s)".formatted(title, metric.title(), metric.unit()));
        if (hasCpu(row)) {
          lines.add(columns("", "", "", CPU_TITLES, ""));
        }
        lines.addAll(figures);
      }
    }
    if (lines.size() == before) {
      lines.add(title);
    }
    lines.addAll(unmeasured);
    lines.add("");
  }

  private static String line(
      Results results, Result result, Metric metric, Spread spread, boolean withCpu) {
    String range =
        spread.least() < spread.most()
            ? "(%s to %s)".formatted(metric.format(spread.least()), metric.format(spread.most()))
            : "";
    String remark =
        result.label().role() == Label.Role.FLOOR
            ? "floor"
            : results.ratios(result, metric).stream()
                .map(ratio -> words(ratio, metric))
                .collect(Collectors.joining(", "));
    String cpu = withCpu ? cpu(result) : "";
    return columns(result.label().subject(), metric.format(spread.median()), range, cpu, remark);
  }

  private static String columns(
      String subject, String figure, String range, String cpu, String remark) {
    return "  %-18s%12s  %-28s%s  %s"
        .formatted(subject, figure, range, cpu, remark)
        .stripTrailing();
  }

  private static boolean hasCpu(List<Result> row) {
    return row.stream().anyMatch(each -> !each.outcome().figures().cpu().isEmpty());
  }

  private static String cpu(Result result) {
    Map<Party, Double> shares = result.outcome().figures().cpu();
    return CPU_COLUMNS.formatted(
        percent(shares.get(Party.SERVER)),
        percent(shares.get(Party.SENDERS)),
        percent(shares.get(Party.RECEIVERS)));
  }

  private static String percent(@Nullable Double share) {
    return share == null ? "" : String.format(Locale.ROOT, "%.1f%%", share);
  }

  private static String words(Ratio ratio, Metric metric) {
    String subject = ratio.against().subject();
    if (ratio.against().role() == Label.Role.PEER) {
      return String.format(Locale.ROOT, "%.1fx %s", ratio.times(), subject);
    }
    return metric == Metric.RATE
        ? String.format(Locale.ROOT, "%.0f%% of %s", 100 * ratio.times(), subject)
        : String.format(Locale.ROOT, "%.1f times as long as %s", 1 / ratio.times(), subject);
  }

  private static String excuse(Result result) {
    Outcome outcome = result.outcome();
    return "  %-18s%s: %s".formatted(result.label().subject(), outcome.status(), outcome.cause());
  }
}

package io.weft.bench.report;

import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Spread;
import io.weft.bench.report.Results.Ratio;
import io.weft.bench.report.Results.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The figures as text: a paragraph for each workload and metric, with a line for each subject. */
public final class Table {
  private Table() {}

  public static List<String> lines(Results results) {
    List<String> lines = new ArrayList<>();
    results.rows().forEach((title, row) -> addRow(lines, results, title, row));
    lines.add("A figure is the median of its rounds, with their range in brackets.");
    lines.add(
        "\"3.0x artemis\" is three times better than Artemis, where that was the faster peer.");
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
                          .map(spread -> line(results, each, metric, spread))
                          .stream())
              .toList();
      if (!figures.isEmpty()) {
        lines.add("%s: %s (%s)".formatted(title, metric.title(), metric.unit()));
        lines.addAll(figures);
      }
    }
    if (lines.size() == before) {
      lines.add(title);
    }
    lines.addAll(unmeasured);
    lines.add("");
  }

  private static String line(Results results, Result result, Metric metric, Spread spread) {
    String range =
        spread.least() < spread.most()
            ? "(%s to %s)".formatted(metric.format(spread.least()), metric.format(spread.most()))
            : "";
    String remark =
        result.label().role() == Label.Role.FLOOR
            ? "floor"
            : results.ratios(result, metric).stream()
                .map(Table::words)
                .collect(Collectors.joining(", "));
    return "  %-18s%12s  %-28s%s"
        .formatted(result.label().subject(), metric.format(spread.median()), range, remark)
        .stripTrailing();
  }

  private static String words(Ratio ratio) {
    String subject = ratio.against().subject();
    return ratio.against().role() == Label.Role.PEER
        ? String.format(Locale.ROOT, "%.1fx %s", ratio.times(), subject)
        : String.format(Locale.ROOT, "%.0f%% of %s", 100 * ratio.times(), subject);
  }

  private static String excuse(Result result) {
    Outcome outcome = result.outcome();
    return "  %-18s%s: %s".formatted(result.label().subject(), outcome.status(), outcome.cause());
  }
}

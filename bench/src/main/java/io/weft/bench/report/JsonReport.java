package io.weft.bench.report;

import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Spread;
import io.weft.bench.report.Results.Ratio;
import io.weft.bench.report.Results.Result;
import io.weft.node.metric.Json;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Everything that a run found, with its settings and its machine. */
public final class JsonReport {
  private JsonReport() {}

  public static String of(Results results, Map<String, String> machine) {
    List<?> all =
        results.rows().values().stream()
            .flatMap(List::stream)
            .map(result -> describe(results, result))
            .toList();
    return Json.indented(Json.object("finished", Instant.now(), "machine", machine, "results", all))
        + "\n";
  }

  private static Object describe(Results results, Result result) {
    Label label = result.label();
    Map<String, @Nullable Object> members = Json.object();
    members.put("workload", label.row());
    members.put("subject", label.subject());
    members.put("role", label.role());
    members.put("settings", label.settings());
    members.put("warmUpSeconds", label.schedule().warmUp().toMillis() / 1e3);
    members.put("measuredSeconds", label.schedule().measured().toMillis() / 1e3);
    members.put("status", result.outcome().status());
    if (!result.outcome().cause().isEmpty()) {
      members.put("cause", result.outcome().cause());
    }
    Map<Metric, Object> figures = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      result
          .spread(metric)
          .ifPresent(spread -> figures.put(metric, describe(results, result, metric, spread)));
    }
    members.put("figures", figures);
    members.put("cpuPercentOfCore", new TreeMap<>(result.outcome().figures().cpu()));
    members.put("percentiles", result.outcome().figures().curve());
    return members;
  }

  private static Object describe(Results results, Result result, Metric metric, Spread spread) {
    Map<String, Double> ratios = new LinkedHashMap<>();
    for (Ratio ratio : results.ratios(result, metric)) {
      ratios.put(ratio.against().subject(), ratio.times());
    }
    Map<String, @Nullable Object> figure =
        Json.object("median", spread.median(), "least", spread.least(), "most", spread.most());
    figure.put("unit", metric.unit());
    figure.put("rounds", result.outcome().figures().rounds().get(metric));
    figure.put("timesBetterThan", ratios);
    return figure;
  }
}

package io.weft.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Spread;
import io.weft.bench.report.Results.Ratio;
import io.weft.bench.report.Results.Result;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Everything that a run found, with its settings and its machine. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static String of(Results results, Map<String, String> machine) {
    ObjectNode root = MAPPER.createObjectNode().put("finished", Instant.now().toString());
    root.set("machine", MAPPER.valueToTree(machine));
    ArrayNode all = root.putArray("results");
    results.rows().values().stream()
        .flatMap(List::stream)
        .forEach(result -> describe(results, result, all.addObject()));
    return root.toPrettyString() + "\n";
  }

  private static void describe(Results results, Result result, ObjectNode node) {
    Label label = result.label();
    Figures figures = result.outcome().figures();
    node.put("workload", label.row())
        .put("subject", label.subject())
        .put("role", word(label.role()))
        .put("settings", label.settings())
        .put("warmUpSeconds", label.schedule().warmUp().toMillis() / 1e3)
        .put("measuredSeconds", label.schedule().measured().toMillis() / 1e3)
        .put("status", word(result.outcome().status()));
    if (!result.outcome().cause().isEmpty()) {
      node.put("cause", result.outcome().cause());
    }
    ObjectNode metrics = node.putObject("figures");
    for (Metric metric : Metric.values()) {
      Optional<Spread> spread = result.spread(metric);
      if (spread.isPresent()) {
        ObjectNode figure = MAPPER.valueToTree(spread.get());
        metrics.set(word(metric), figure.put("unit", metric.unit()));
        figure.set("rounds", MAPPER.valueToTree(figures.rounds().get(metric)));
        ObjectNode ratios = figure.putObject("timesBetterThan");
        for (Ratio ratio : results.ratios(result, metric)) {
          ratios.put(ratio.against().subject(), ratio.times());
        }
      }
    }
    node.set("percentiles", MAPPER.valueToTree(figures.curve()));
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}

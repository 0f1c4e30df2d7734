package io.weft.distribution;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Has Prometheus's own engine run the shipped rules, unchanged, on a simulated clock. One scrape
 * stands for each of the first minutes, and another for each minute after a change.
 */
final class Promtool {
  private static final int MINUTES_BEFORE = 12;
  private static final int MINUTES_AFTER = 20;

  private final Path folder;
  private final Path rules;
  private final List<Object> series = new ArrayList<>();
  private final List<Object> checks = new ArrayList<>();

  Promtool(Path folder, Scrape before, Scrape after) throws Exception {
    this.folder = folder;
    rules = Installation.get().share("monitoring/alerts.yml");
    Set<String> names = new TreeSet<>(before.values().keySet());
    names.addAll(after.values().keySet());
    for (String name : names) {
      String first = before.values().getOrDefault(name, "_") + " ";
      String then = after.values().getOrDefault(name, "stale") + " ";
      String values = first.repeat(MINUTES_BEFORE) + then.repeat(MINUTES_AFTER + 1);
      series.add(Map.of("series", name, "values", values.strip()));
    }
  }

  /** Skips the caller if the program is missing, except in CI. */
  static void require(Path folder) throws IOException, InterruptedException {
    assumeTrue(
        "true".equals(System.getenv("CI"))
            || new Shell(folder).run("bash", "-c", "command -v promtool").status() == 0,
        "promtool is not on the PATH; it comes with Prometheus");
  }

  /** So many minutes after the change, these alerts fire and no others. */
  Promtool fires(int minutes, String... alerts) {
    return expect(
        minutes,
        "group by (alertname) (ALERTS{alertstate=\"firing\"})",
        Stream.of(alerts).map(alert -> "{alertname=\"" + alert + "\"}").toList());
  }

  /** So many minutes after the change, the alert fires for this {@code name} and no other. */
  Promtool names(int minutes, String alert, String name) {
    return expect(
        minutes,
        "count by (name) (ALERTS{alertstate=\"firing\", alertname=\"" + alert + "\"})",
        List.of("{name=\"" + name + "\"}"));
  }

  Promtool hasData(String query) {
    return expect(MINUTES_AFTER, "group(" + query + ")", List.of("{}"));
  }

  private Promtool expect(int minutes, String query, List<String> labels) {
    checks.add(
        Map.of(
            "expr",
            query,
            "eval_time",
            (MINUTES_BEFORE + minutes) + "m",
            "exp_samples",
            labels.stream().map(each -> Map.of("labels", each, "value", 1)).toList()));
    return this;
  }

  void verify() throws IOException, InterruptedException {
    Map<String, Object> test =
        Map.of("interval", "1m", "input_series", series, "promql_expr_test", checks);
    String json =
        new GsonBuilder()
            .disableHtmlEscaping()
            .create()
            .toJson(Map.of("rule_files", List.of(rules.toString()), "tests", List.of(test)));
    Path file = Files.writeString(Files.createTempFile(folder, "rules", ".yml"), json);
    new Shell(folder).succeed("promtool", "test", "rules", file);
  }
}

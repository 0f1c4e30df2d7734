package io.weft.bench;

import io.weft.bench.workload.Metric;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The figures of a run: a row for each metric and a column for each provider. */
final class Table {
  private final Map<Metric, Map<Provider, Double>> rows = new EnumMap<>(Metric.class);
  private final Set<Provider> columns = EnumSet.noneOf(Provider.class);

  void add(Provider provider, Metric metric, double value) {
    columns.add(provider);
    rows.computeIfAbsent(metric, unused -> new EnumMap<>(Provider.class)).put(provider, value);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(line("", Provider::toString));
    rows.forEach((metric, row) -> lines.add(line(metric.title(), each -> cell(metric, row, each))));
    if (columns.stream().anyMatch(Provider::isPeer)
        && !columns.stream().allMatch(Provider::isPeer)) {
      lines.add("");
      lines.add("In brackets: how many times better Weft is than the best peer.");
    }
    return lines;
  }

  private String line(String title, Function<Provider, String> cell) {
    return columns.stream()
        .map(provider -> "%22s".formatted(cell.apply(provider)))
        .collect(Collectors.joining("", "%-30s".formatted(title), ""));
  }

  private static String cell(Metric metric, Map<Provider, Double> row, Provider provider) {
    double value = Objects.requireNonNull(row.get(provider));
    OptionalDouble advantage =
        row.entrySet().stream()
            .filter(other -> other.getKey().isPeer() && !provider.isPeer())
            .mapToDouble(peer -> metric.advantage(value, peer.getValue()))
            .min();
    return advantage.isEmpty()
        ? metric.format(value)
        : String.format(Locale.ROOT, "%s (%.1fx)", metric.format(value), advantage.getAsDouble());
  }
}

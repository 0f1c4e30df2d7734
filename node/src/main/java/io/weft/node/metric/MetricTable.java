package io.weft.node.metric;

import io.weft.core.protocol.NodeSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * One list of a snapshot, with the names that JSON, JMX and Prometheus give to its columns.
 *
 * @param prefix what its metrics' names start with in Prometheus
 * @param labels the columns that identify a row; a table without any has at most one row
 */
public record MetricTable<T>(
    String name,
    String prefix,
    Function<NodeSnapshot, List<T>> rows,
    List<Label<T>> labels,
    List<Measure<T>> measures) {
  private static final Pattern WORD_START = Pattern.compile("(?=[A-Z])");

  /** A column that says what a row is about. */
  public record Label<T>(String name, Function<T, String> value) {}

  /**
   * A column of numbers.
   *
   * @param counter whether it only ever rises
   */
  public record Measure<T>(String name, boolean counter, String meaning, ToLongFunction<T> raw) {
    static <T> Measure<T> gauge(String name, String meaning, ToLongFunction<T> raw) {
      return new Measure<>(name, false, meaning, raw);
    }

    static <T> Measure<T> flag(String name, String meaning, Predicate<T> holds) {
      return gauge(name, meaning, row -> holds.test(row) ? 1 : 0);
    }

    /**
     * Whether this is a duration, for which {@code raw} is in nanoseconds and {@link #value} is a
     * double in seconds.
     */
    public boolean isTime() {
      return name.endsWith("Seconds");
    }

    public Number value(T row) {
      long value = raw.applyAsLong(row);
      if (isTime()) {
        return value / 1e9;
      }
      return value;
    }
  }

  /** A row's labels and measures by name, in a map that can be added to. */
  public Map<String, Object> cells(T row) {
    Map<String, Object> cells = new LinkedHashMap<>();
    labels.forEach(label -> cells.put(label.name(), label.value().apply(row)));
    measures.forEach(measure -> cells.put(measure.name(), measure.value(row)));
    return cells;
  }

  public List<Map<String, Object>> cellsIn(NodeSnapshot snapshot) {
    return rows.apply(snapshot).stream().map(this::cells).toList();
  }

  /** A measure's name in Prometheus. */
  public String metricName(Measure<T> measure) {
    return prefix + snakeCase(measure.name()) + (measure.counter() ? "_total" : "");
  }

  public static String snakeCase(String camelCase) {
    return WORD_START.matcher(camelCase).replaceAll("_").toLowerCase(Locale.ROOT);
  }
}

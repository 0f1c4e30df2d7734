package io.weft.node.monitor;

import io.weft.core.protocol.NodeSnapshot;
import io.weft.node.metric.Json;
import io.weft.node.metric.MetricTable;
import io.weft.node.metric.MetricTables;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.StringJoiner;

/** Writes a snapshot in Prometheus's text format, version 0.0.4. */
final class PrometheusText {
  static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private PrometheusText() {}

  static void write(NodeSnapshot snapshot, Writer out) throws IOException {
    for (MetricTable<?> table : MetricTables.ALL) {
      write(table, snapshot, out);
    }
  }

  private static <T> void write(MetricTable<T> table, NodeSnapshot snapshot, Writer out)
      throws IOException {
    List<T> rows = table.rows().apply(snapshot);
    if (rows.isEmpty()) {
      return;
    }
    List<String> labelNames =
        table.labels().stream().map(each -> MetricTable.snakeCase(each.name())).toList();
    for (MetricTable.Measure<T> measure : table.measures()) {
      String name = table.metricName(measure);
      out.write("# HELP " + name + " " + measure.meaning() + "\n");
      out.write("# TYPE " + name + (measure.counter() ? " counter\n" : " gauge\n"));
      for (T row : rows) {
        out.write(name + labels(table, labelNames, row) + " " + measure.value(row) + "\n");
      }
    }
  }

  /** To Prometheus, an empty label is the same as none. */
  private static <T> String labels(MetricTable<T> table, List<String> names, T row) {
    StringJoiner labels = new StringJoiner(",", "{", "}").setEmptyValue("");
    for (int i = 0; i < names.size(); i++) {
      String value = table.labels().get(i).value().apply(row);
      if (!value.isEmpty()) {
        labels.add(names.get(i) + "=\"" + escape(value) + "\"");
      }
    }
    return labels.toString();
  }

  /** The format has no escape for other unprintable characters, so they are spelled out. */
  private static String escape(String value) {
    StringBuilder out = new StringBuilder();
    for (int at = 0; at < value.length(); at = value.offsetByCodePoints(at, 1)) {
      int point = value.codePointAt(at);
      if (point == '\\' || point == '"') {
        out.append('\\').appendCodePoint(point);
      } else if (point == '\n') {
        out.append("\\n");
      } else if (Json.isUnprintable(point)) {
        out.append("\\\\u").append("%04x".formatted(point));
      } else {
        out.appendCodePoint(point);
      }
    }
    return out.toString();
  }
}

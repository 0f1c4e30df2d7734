package io.weft.node.metric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's list of metrics equal to their declarations. */
class MonitoringPageTest {
  @Test
  void thePageListsEveryMetricAndNoOther() throws IOException {
    List<String> page = Files.readAllLines(Path.of("..", "docs", "operating", "monitoring.md"));

    assertThat(page.stream().filter(line -> line.startsWith("| `weft_")))
        .containsExactlyElementsOf(
            MetricTables.ALL.stream().flatMap(MonitoringPageTest::lines).toList());
  }

  private static <T> Stream<String> lines(MetricTable<T> table) {
    return table.measures().stream()
        .map(each -> "| `%s` | %s |".formatted(table.metricName(each), each.meaning()));
  }
}

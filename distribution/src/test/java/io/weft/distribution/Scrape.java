package io.weft.distribution;

import java.util.Map;
import java.util.TreeMap;

/** The value of each series that Prometheus would store from one round of its targets. */
record Scrape(Map<String, String> values) {
  static final Scrape NOTHING = new Scrape(Map.of());

  /** Adds a target's answer, which is empty if it gave none. */
  Scrape plus(String instance, String metrics) {
    String target = "job=\"weft\",instance=\"" + instance + "\"";
    Map<String, String> more = new TreeMap<>(values);
    more.put("up{" + target + "}", metrics.isEmpty() ? "0" : "1");
    for (String line : metrics.lines().filter(each -> !each.startsWith("#")).toList()) {
      int space = line.lastIndexOf(' ');
      String series = line.substring(0, space);
      String open =
          series.endsWith("}") ? series.substring(0, series.length() - 1) + "," : series + "{";
      more.put(open + target + "}", line.substring(space + 1));
    }
    return new Scrape(more);
  }

  /** Changes the series that match a pattern, for a state that would take long to reach. */
  Scrape with(String pattern, long value) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.replaceAll((series, old) -> series.matches(pattern) ? Long.toString(value) : old);
    return new Scrape(changed);
  }

  boolean has(String pattern, long value) {
    return values.entrySet().stream()
        .anyMatch(
            each -> each.getKey().matches(pattern) && Double.parseDouble(each.getValue()) == value);
  }
}

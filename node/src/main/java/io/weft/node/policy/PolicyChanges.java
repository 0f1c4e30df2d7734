package io.weft.node.policy;

import io.weft.core.settings.ConfigValue;
import io.weft.core.settings.Printable;
import io.weft.node.audit.AuditEvent;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Tells, for the audit log, which lines of which sections a policies file has lost and gained. */
final class PolicyChanges {
  /** {@code text} is empty for a section's heading. */
  private record Line(String section, String text) {}

  private PolicyChanges() {}

  static List<AuditEvent> between(List<String> before, List<String> after) {
    Set<Line> old = read(before);
    Set<Line> newer = read(after);
    return Stream.concat(missing("removed", old, newer), missing("added", newer, old)).toList();
  }

  private static Set<Line> read(List<String> file) {
    Set<Line> lines = new LinkedHashSet<>();
    String section = "";
    for (String each : file) {
      String text = Printable.trim(each);
      if (text.startsWith("[")) {
        section = text;
        lines.add(new Line(section, ""));
      } else if (!ConfigValue.isComment(text)) {
        lines.add(new Line(section, text));
      }
    }
    return lines;
  }

  private static Stream<AuditEvent> missing(String change, Set<Line> having, Set<Line> lacking) {
    return having.stream()
        .filter(line -> !lacking.contains(line))
        .map(
            line ->
                AuditEvent.of("policies")
                    .with("change", (line.text.isEmpty() ? "section " : "line ") + change)
                    .with("section", line.section)
                    .with("line", line.text));
  }
}

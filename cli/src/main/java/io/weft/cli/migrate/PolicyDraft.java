package io.weft.cli.migrate;

import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.node.policy.Policies;
import io.weft.node.policy.PolicySettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The policies file, as it is being made. Settings must be given in the order in which they are to
 * override each other. One that would change nothing is left out.
 */
final class PolicyDraft {
  private record Entry(Scope scope, Setting<?> setting, String value, String line, Element from) {}

  private record Copy(Scope target, Element from) {}

  private final List<Entry> entries = new ArrayList<>();
  private final List<Copy> copies = new ArrayList<>();

  /** Adds a setting, or reports at {@code from} why not. */
  void set(Scope scope, Setting<?> setting, Object value, Element from) {
    boolean isLetterQueue =
        setting.equals(PolicySettings.DEAD_LETTER_QUEUE)
            || setting.equals(PolicySettings.EXPIRY_QUEUE);
    checked(scope, setting, value.toString(), from)
        // In place of a refused queue the default is taken, since a wider section may drop the
        // messages.
        .or(
            () ->
                isLetterQueue
                    ? checked(scope, setting, setting.defaultText(), from)
                    : Optional.empty())
        .filter(entry -> !isInForce(entry))
        .ifPresent(entries::add);
  }

  void set(Scope scope, Map<Setting<?>, Object> values, Element from) {
    values.forEach((setting, value) -> set(scope, setting, value, from));
  }

  void declare(Scope destination, Element from) {
    set(destination, PolicySettings.DECLARED, true, from);
  }

  /** Adds a forward, whose selector may be empty. Returns false if it has been reported instead. */
  boolean forward(Scope source, Scope target, String selector, Element from) {
    String value =
        (target.isTopic() ? "topic://" : "queue://")
            + target.pattern()
            + (selector.isEmpty() ? "" : " where " + Lines.selector(selector));
    Optional<Entry> entry = checked(source, PolicySettings.FORWARD, value, from);
    if (entry.isPresent()) {
      entries.add(entry.get());
      copies.add(new Copy(target, from));
    }
    return entry.isPresent();
  }

  private static Optional<Entry> checked(
      Scope scope, Setting<?> setting, String value, Element from) {
    try {
      Setting.require(
          !scope.pattern().matches("(?is).*\\p{C}.*|.*].*|(queue|topic)\\h*:.*|/.*"),
          "a section cannot have the name " + Printable.quote(scope.pattern()));
      String line = Lines.assignment(setting, value);
      Policies.parse(Settings.DEFAULTS, Path.of(""), List.of("[" + scope + "]", line));
      return Optional.of(new Entry(scope, setting, value, line, from));
    } catch (IOException | IllegalArgumentException e) {
      from.note(Lines.refusal(e));
      return Optional.empty();
    }
  }

  /** Whether every destination of an entry has its value already. */
  private boolean isInForce(Entry entry) {
    for (int i = entries.size() - 1; i >= 0; i--) {
      Entry earlier = entries.get(i);
      if (earlier.setting.equals(entry.setting) && earlier.scope.overlaps(entry.scope)) {
        if (!earlier.value.equals(entry.value)) {
          return false;
        }
        if (earlier.scope.covers(entry.scope)) {
          return true;
        }
      }
    }
    return entry.value.equals(entry.setting.defaultText());
  }

  /** Finishes the file. Each section says where it comes from. */
  List<String> finish() {
    noteChains();
    List<String> lines = new ArrayList<>();
    List<Setting<?>> inSection = new ArrayList<>();
    Scope section = null;
    for (Entry entry : entries) {
      int most = entry.setting.equals(PolicySettings.FORWARD) ? PolicySettings.MOST_FORWARDS : 1;
      if (!entry.scope.equals(section) || Collections.frequency(inSection, entry.setting) == most) {
        section = entry.scope;
        inSection.clear();
        lines.add("");
        lines.add("# " + Printable.quoteIfUnsafe(entry.from.place()));
        lines.add("[" + section + "]");
      }
      inSection.add(entry.setting);
      lines.add(entry.line);
    }
    return lines;
  }

  private void noteChains() {
    List<Entry> forwards =
        entries.stream().filter(entry -> entry.setting.equals(PolicySettings.FORWARD)).toList();
    for (Copy copy : copies) {
      if (forwards.stream()
          .anyMatch(each -> each.from != copy.from && each.scope.covers(copy.target))) {
        copy.from.note(
            "Weft does not forward a copy again, so the copies stay in %s. Add a forward to each final target."
                .formatted(copy.target));
      }
    }
  }
}

package io.weft.cli.migrate;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Lists, in the order of the file, all that was not carried over exactly. */
final class Report {
  private final List<String> findings = new ArrayList<>();
  private final Set<String> tuning = new LinkedHashSet<>();

  Report(Element root) {
    visit(root, root, true);
  }

  /** Under an element that is left out whole, only the notes that have been made are listed. */
  private void visit(Element element, Element parent, boolean isLive) {
    if (isLive && element.state() == Element.State.UNREAD) {
      Leftovers.settle(element);
    }
    if (isLive && element.state() == Element.State.READ && element.hasTextLeft()) {
      element.note(
          element.raw().startsWith("#")
              ? "A reference to a bean is not followed. Write the bean in its place, and run again."
              : "Its value has no effect on what is carried over. Check whether you depend on it.");
    }
    if (element.state() == Element.State.SKIPPED) {
      tuning.add(element.label());
      return;
    }
    boolean needsParent = element.children().isEmpty() && !parent.label().equals(parent.name());
    String label = needsParent ? element.label() + " of " + parent.label() : element.label();
    if (isLive || element.state() == Element.State.REJECTED) {
      element.notes().forEach(note -> findings.add(element.place() + ": " + label + ": " + note));
    }
    element
        .children()
        .forEach(child -> visit(child, element, isLive && element.state() == Element.State.READ));
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>(findings);
    if (!tuning.isEmpty()) {
      lines.add("Left out as tuning or boilerplate: " + String.join(", ", tuning) + ".");
    }
    return lines.stream().map(line -> line.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?")).toList();
  }
}

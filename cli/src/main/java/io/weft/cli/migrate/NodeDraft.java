package io.weft.cli.migrate;

import io.weft.cli.config.SettingNames;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The node's configuration file, as it is being made. */
final class NodeDraft {
  private final Map<Setting<?>, String> lines = new LinkedHashMap<>();

  /** The connector that asks for an address beyond loopback, if there is one. */
  private @Nullable Element exposed;

  private String exposedHost = "";

  /** Adds a setting, or reports at {@code from} why not. */
  void set(Setting<?> setting, Object value, Element from) {
    try {
      lines.put(setting, Lines.assignment(setting, value.toString()));
    } catch (IllegalArgumentException e) {
      from.note(Lines.refusal(e));
    }
  }

  /** Carries over a size, unless it is no limit. */
  void setSize(Setting<?> setting, Optional<Element> from) {
    from.flatMap(Element::asSize)
        .filter(bytes -> bytes > 0)
        .ifPresent(bytes -> set(setting, Lines.size(bytes), from.orElseThrow()));
  }

  /**
   * Gives the node a folder of its own: beside the other broker's if that has an absolute path, and
   * otherwise beside the configuration.
   */
  void setData(String theirs, Element broker) {
    String folder =
        pathOf(theirs)
            .filter(path -> path.isAbsolute() && path.getNameCount() > 0)
            .map(path -> path + "-weft")
            .orElse("weft-data");
    set(NodeSettings.DATA, folder, broker);
    broker.note(
        "Stored messages and subscriptions are not moved, so drain the broker first. Weft's own data folder is %s; set data if it belongs on another disk."
            .formatted(Printable.quote(folder)));
  }

  /** The path, unless it has a variable or is another operating system's. */
  static Optional<Path> pathOf(String text) {
    String path = text.replaceFirst("^file:(//(?=/))?", "");
    if (path.matches("(?s)|~.*|.*[$%{\\p{C}].*|\\w{2,}:.*")
        || (File.separatorChar == '/' && path.matches("(?s)\\w:.*|.*\\\\.*"))) {
      return Optional.empty();
    }
    try {
      return Optional.of(Path.of(path).normalize());
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  /** Asks for an address beyond loopback, which only a node with users gets. */
  void expose(String host, Element connector) {
    exposed = connector;
    exposedHost = host;
  }

  /** Finishes the file. A line that needs users is a comment until there are some. */
  List<String> finish(UsersDraft users, Element broker) {
    set(NodeSettings.POLICIES, Migration.POLICIES, broker);
    set(NodeSettings.USERS, Migration.USERS, broker);
    if (exposed != null) {
      set(SettingNames.BIND, exposedHost, exposed);
    }
    if (!users.hasUsers()) {
      lines.computeIfPresent(NodeSettings.USERS, (setting, line) -> "# " + line);
      if (exposed != null) {
        lines.computeIfPresent(SettingNames.BIND, (setting, line) -> "# " + line);
        exposed.note(
            "The node has no users, so it listens on loopback only. Add them with weft user add, then uncomment users and bind in %s."
                .formatted(Migration.CONFIG));
      }
    }
    return SettingNames.ALL.stream().filter(lines::containsKey).map(lines::get).toList();
  }
}

package io.weft.cli.config;

import io.weft.core.settings.AuditSettings;
import io.weft.core.settings.ConfigValue;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.node.access.TextFile;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * A node's settings, and where each came from. A source that is added later overrides earlier ones.
 * Each exception's message is for users.
 */
public final class NodeConfig {
  /** Weft's variables that are not a node's settings, though one may be spelled like one. */
  private static final Set<String> OTHER_VARIABLES = Set.of("WEFT_USER");

  private static final String DEFAULT_DATA = "weft-data";

  private final Map<Setting<?>, Given> given = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private Settings settings = Settings.DEFAULTS;

  private static final class Given {
    final String text;
    final String origin;

    Given(String text, String origin) {
      this.text = text;
      this.origin = origin;
    }
  }

  public void addFile(Path file) throws IOException {
    Map<Setting<?>, Integer> seen = new HashMap<>();
    List<String> lines = TextFile.readLines(file);
    for (int number = 1; number <= lines.size(); number++) {
      try {
        ConfigLine line = ConfigLine.parse(lines.get(number - 1));
        if (line != null) {
          Setting<?> setting = line.setting();
          Integer first = seen.put(setting, number);
          if (first != null) {
            throw new IllegalArgumentException(setting.name() + " is also set on line " + first);
          }
          String text = setting.isPath() ? beside(file, line.value()) : line.value();
          put(setting, text, setting.name(), "line " + number);
        }
      } catch (IllegalArgumentException e) {
        throw TextFile.mistake(file, number, Printable.reason(e));
      }
    }
  }

  /**
   * Resolves a path relative to the configuration file. An ambiguous path is an error, since
   * misreading it would give the node a new, empty journal.
   */
  private static String beside(Path file, String path) {
    if (path.matches("(?s)~.*|.*(\\$[{A-Z]|%\\w+%).*")) {
      throw new IllegalArgumentException("~ and variables are not expanded; write the path out");
    }
    if (File.separatorChar == '/' && path.matches("(?s)([a-zA-Z]:[/\\\\]|\\\\\\\\).*")) {
      throw new IllegalArgumentException(
          Printable.quote(path) + " is a Windows path, which this system does not have");
    }
    try {
      String portable = path.replace('\\', File.separatorChar);
      return path.isEmpty() ? "" : file.toAbsolutePath().resolveSibling(portable).toString();
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException(Printable.quote(path) + " is not a path here", e);
    }
  }

  /** An empty variable counts as not set. */
  public void addEnvironment(Map<String, String> environment) {
    new TreeMap<>(environment)
        .forEach(
            (name, text) -> {
              if (name.startsWith("WEFT_") && !text.isEmpty() && !isForeign(name, text)) {
                addVariable(name, text);
              }
            });
  }

  /** Kubernetes sets WEFT_PORT=tcp://... beside a service that is named weft. */
  private static boolean isForeign(String name, String text) {
    return OTHER_VARIABLES.contains(name) || (name.endsWith("_PORT") && text.startsWith("tcp://"));
  }

  private void addVariable(String name, String text) {
    Setting<?> near = SettingNames.nearest(name).orElse(null);
    if (near != null && SettingNames.variable(near).equals(name)) {
      put(near, text, name, name);
    } else if (near != null) {
      warnings.add(
          "The variable %s is ignored; did you mean %s?"
              .formatted(Printable.quote(name), SettingNames.variable(near)));
    }
  }

  public void addFlag(Setting<?> setting, String text) {
    put(setting, text, SettingNames.flag(setting), SettingNames.flag(setting));
  }

  private void put(Setting<?> setting, String text, String name, String origin) {
    try {
      settings = settings.with(setting, text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          Printable.reason(e).replaceFirst("^" + setting.name(), name), e);
    }
    given.put(setting, new Given(text, origin));
  }

  /**
   * Gives the node its default folder, unless it has one or is to have none. Call it once all else
   * has been added. A replica gets no default: in the wrong working folder it would pass for a
   * replaced machine, and a majority of those form a new, empty group.
   */
  public void chooseDataFolder() {
    Given data = given.get(NodeSettings.DATA);
    boolean named = !settings.get(NodeSettings.DATA).isEmpty();
    if (settings.get(SettingNames.IN_MEMORY)) {
      if (named) {
        throw new IllegalArgumentException(
            "data (%s) names a folder, and inMemory (%s) asks for none; remove one of them"
                .formatted(originOf(NodeSettings.DATA), originOf(SettingNames.IN_MEMORY)));
      }
    } else if (data != null && !named) {
      throw new IllegalArgumentException(
          "data (%s) is empty; name a folder, or give --in-memory to run without one"
              .formatted(data.origin));
    } else if (!named && !ReplicaSettings.wantsReplica(settings)) {
      put(NodeSettings.DATA, Path.of(DEFAULT_DATA).toAbsolutePath().toString(), "data", "default");
    }
  }

  private String originOf(Setting<?> setting) {
    return Objects.requireNonNull(given.get(setting)).origin;
  }

  public Settings settings() {
    return settings;
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(settings.get(SettingNames.BIND), settings.get(SettingNames.PORT));
  }

  public List<String> warnings() {
    return warnings;
  }

  /** Every setting as a line of a file, with its origin. A secret's is only a comment. */
  public List<String> describe() {
    return SettingNames.ALL.stream().map(this::describe).toList();
  }

  private String describe(Setting<?> setting) {
    // These lines must work as a file, in which audit = true would ask for a folder.
    boolean lacksFolder =
        setting.equals(AuditSettings.ENABLED)
            && settings.get(NodeSettings.DATA).isEmpty()
            && settings.get(AuditSettings.FOLDER).isEmpty();
    Given value =
        given.getOrDefault(
            setting, new Given(lacksFolder ? "false" : setting.defaultText(), "default"));
    String line =
        setting.isSecret() && !value.text.isEmpty()
            ? "# " + setting.name() + " is set, and not shown"
            : setting.name() + " = " + ConfigValue.written(value.text);
    return "%-47s # %s".formatted(line, value.origin);
  }
}

package io.weft.cli.config;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Spelling;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting of {@code weft node}, and what it is called in each place. */
public final class SettingNames {
  public static final Setting<String> BIND =
      new Setting<>("bind", "127.0.0.1", "The address to listen on.", SettingNames::host);

  public static final Setting<Integer> PORT =
      new Setting<>(
          "port",
          "" + Endpoint.DEFAULT_PORT,
          "The TCP port; 0 takes a free one.",
          SettingNames::port);

  public static final Setting<Boolean> IN_MEMORY =
      Setting.flag(
          "inMemory",
          "false",
          "Runs without a data folder, so that persistent messages last only as long as the node.");

  public static final List<Setting<?>> ALL =
      Stream.of(List.<Setting<?>>of(BIND, PORT, IN_MEMORY), NodeSettings.ALL, ReplicaSettings.ALL)
          .flatMap(List::stream)
          .toList();

  /** Names the configuration file. */
  public static final String CONFIG_VARIABLE = "WEFT_CONFIG";

  private static final Map<String, Setting<?>> BY_KEY =
      ALL.stream().collect(Collectors.toMap(each -> key(each.name()), each -> each));

  private SettingNames() {}

  private static String host(String text) {
    if (text.isEmpty() || new InetSocketAddress(text, 0).isUnresolved()) {
      throw new IllegalArgumentException("an IP address or a known host");
    }
    return text;
  }

  private static int port(String text) {
    if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
      throw new IllegalArgumentException("from 0 to 65535");
    }
    return Integer.parseInt(text);
  }

  /** As in {@code --memory-limit}. */
  public static String flag(Setting<?> setting) {
    return "--" + words(setting, "-").toLowerCase(Locale.ROOT);
  }

  /** As in {@code WEFT_MEMORY_LIMIT}. */
  public static String variable(Setting<?> setting) {
    return "WEFT_" + words(setting, "_").toUpperCase(Locale.ROOT);
  }

  private static String words(Setting<?> setting, String between) {
    return setting.name().replaceAll("([a-z])([A-Z])", "$1" + between + "$2");
  }

  /** Finds a setting by its name, flag or variable, in any letter case. */
  static @Nullable Setting<?> find(String typed) {
    return BY_KEY.get(key(typed));
  }

  /** The setting that a name comes close to. */
  static Optional<Setting<?>> nearest(String typed) {
    return Spelling.nearest(key(typed), BY_KEY.keySet()).map(BY_KEY::get);
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_]", "").replaceFirst("^weft", "");
  }
}

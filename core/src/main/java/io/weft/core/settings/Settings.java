package io.weft.core.settings;

import java.util.HashMap;
import java.util.Map;

/** Values that were given for settings; the rest have their defaults. Immutable. */
public final class Settings {
  public static final Settings DEFAULTS = new Settings(Map.of());

  private final Map<String, String> given;

  private Settings(Map<String, String> given) {
    this.given = given;
  }

  /**
   * Adds a value, or throws an {@link IllegalArgumentException} that says what is wrong with it.
   */
  public Settings with(Setting<?> setting, String text) {
    setting.parse(text);
    Map<String, String> more = new HashMap<>(given);
    more.put(setting.name(), text);
    return new Settings(more);
  }

  /** Adds a value unless one has been given. */
  Settings withDefault(Setting<?> setting, String text) {
    return isGiven(setting) ? this : with(setting, text);
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(given.getOrDefault(setting.name(), setting.defaultText()));
  }

  public boolean isGiven(Setting<?> setting) {
    return given.containsKey(setting.name());
  }
}

package io.weft.cli.config;

import io.weft.core.settings.ConfigValue;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One line of a configuration file that sets something. No error repeats any of its value.
 *
 * @param value without its quotes or its comment
 */
record ConfigLine(Setting<?> setting, String value) {

  /** A name, and an equals sign or a colon. */
  private static final Pattern ASSIGNED = Pattern.compile("(?s)([\\w.-]{1,100})\\h*[=:](.*)");

  private static final Pattern SPACED = Pattern.compile("(?s)([\\w.-]{1,100})\\h+([^=:\\h].*)");
  private static final Pattern HIDDEN_PASSWORD = Pattern.compile("(?i)password\\h*[=:]");

  /**
   * Returns null for a comment or a blank line.
   *
   * @throws IllegalArgumentException with what is wrong
   */
  static @Nullable ConfigLine parse(String whole) {
    String text = Printable.trim(whole);
    if (ConfigValue.isComment(text)) {
      return null;
    }
    Matcher assigned = ASSIGNED.matcher(text);
    for (Matcher form : List.of(assigned, SPACED.matcher(text))) {
      Setting<?> setting = form.matches() ? SettingNames.find(form.group(1)) : null;
      if (setting != null) {
        String value = ConfigValue.read(Printable.trim(form.group(2)));
        Setting.require(
            setting.isSecret() || !HIDDEN_PASSWORD.matcher(value).find(),
            "the value holds another setting; put each on a line of its own");
        return new ConfigLine(setting, value);
      }
    }
    throw new IllegalArgumentException(
        complaint(text, assigned.matches() ? assigned.group(1) : text.split("\\h", 2)[0]));
  }

  /**
   * Describes what is wrong with a line. Text that is not clearly a name may be a password, so it
   * is not repeated.
   */
  private static String complaint(String text, String name) {
    Setting<?> bare = SettingNames.find(name);
    if (bare != null) {
      return bare.name() + " has no value; write " + bare.name() + " = VALUE";
    }
    String word = name.split("\\h", 2)[0];
    Optional<Setting<?>> meant = SettingNames.nearest(name).or(() -> SettingNames.nearest(word));
    if (meant.isPresent()) {
      return Printable.quote(word) + " is no setting; did you mean " + meant.get().name() + "?";
    }
    if (text.startsWith("[")) {
      return "this file has no sections; remove the line";
    }
    return !text.endsWith("=")
            && word.length() < text.length()
            && ASSIGNED.matcher(text).matches()
            && word.equals(name)
        ? Printable.quote(word) + " is no setting of a node"
        : "this is not name = value; a comment starts with #";
  }

  @Override
  public String toString() {
    return setting.name();
  }
}

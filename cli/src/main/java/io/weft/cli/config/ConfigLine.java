package io.weft.cli.config;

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
  private static final Pattern COMMENT = Pattern.compile("(?s)([#;]|//).*");

  /** A name, and an equals sign or a colon. */
  private static final Pattern ASSIGNED = Pattern.compile("(?s)([\\w.-]{1,100})\\h*[=:](.*)");

  private static final Pattern SPACED = Pattern.compile("(?s)([\\w.-]{1,100})\\h+([^=:\\h].*)");
  private static final Pattern MARK = Pattern.compile("(?<=^|\\h)#|(?<=\\h)(;|//)");
  private static final Pattern HIDDEN_PASSWORD = Pattern.compile("(?i)password\\h*[=:]");

  /**
   * Returns null for a comment or a blank line.
   *
   * @throws IllegalArgumentException with what is wrong
   */
  static @Nullable ConfigLine parse(String whole) {
    String text = Printable.trim(whole);
    if (text.isEmpty() || COMMENT.matcher(text).matches()) {
      return null;
    }
    Matcher assigned = ASSIGNED.matcher(text);
    for (Matcher form : List.of(assigned, SPACED.matcher(text))) {
      Setting<?> setting = form.matches() ? SettingNames.find(form.group(1)) : null;
      if (setting != null) {
        String value = valueOf(Printable.trim(form.group(2)));
        require(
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

  private static String valueOf(String text) {
    require(
        !text.matches("(?s)[\\p{Pi}„].*"),
        "the value starts with a curly quote; use straight ones");
    if (!text.startsWith("\"") && !text.startsWith("'")) {
      return unquoted(text);
    }
    int end = text.indexOf(text.charAt(0), 1);
    require(end > 0, "the value's quote is not closed");
    String rest = Printable.trim(text.substring(end + 1));
    require(
        rest.isEmpty() || COMMENT.matcher(rest).matches(),
        "something follows the closing quote; put the other kind of quotes around the whole value");
    return text.substring(1, end);
  }

  /**
   * Strips a trailing comment from an unquoted value. Where an item of a list should start, a # is
   * a wildcard and not a comment.
   */
  private static String unquoted(String text) {
    String value = text;
    for (Matcher mark = MARK.matcher(text); mark.find(); ) {
      String before = Printable.trim(text.substring(0, mark.start()));
      if (!mark.group().equals("#") || !(before.isEmpty() || before.endsWith(","))) {
        value = before;
        break;
      }
      require(
          text.substring(mark.end()).matches("(?s)|\\..*|\\h*[,=].*"),
          "the # could start a comment or be part of the value; put the value in quotes");
    }
    require(!value.endsWith(";"), "the value ends in a semicolon; remove it, or use quotes");
    return value;
  }

  /** Writes a value so that {@link #parse} reads it back. */
  static String written(String value) {
    if (value.matches("[\\w/.:,=*-]+")) {
      return value;
    }
    String quote = value.contains("\"") ? "'" : "\"";
    return quote + value + quote;
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException(problem);
    }
  }

  @Override
  public String toString() {
    return setting.name();
  }
}

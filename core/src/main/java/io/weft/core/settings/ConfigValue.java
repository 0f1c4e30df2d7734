package io.weft.core.settings;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The quotes and comments of a value in a configuration file. */
public final class ConfigValue {
  private static final Pattern COMMENT = Pattern.compile("(?s)([#;]|//).*");
  private static final Pattern MARK = Pattern.compile("(?<=^|\\h)#|(?<=\\h)(;|//)");

  private ConfigValue() {}

  /** Whether trimmed text is empty, or only a comment. */
  public static boolean isComment(String text) {
    return text.isEmpty() || COMMENT.matcher(text).matches();
  }

  /**
   * Reads what follows the equals sign.
   *
   * @throws IllegalArgumentException with what is wrong, and none of the value
   */
  public static String read(String text) {
    Setting.require(
        !text.matches("(?s)[\\p{Pi}„].*"),
        "the value starts with a curly quote; use straight ones");
    if (!text.startsWith("\"") && !text.startsWith("'")) {
      return unquoted(text);
    }
    int end = text.indexOf(text.charAt(0), 1);
    Setting.require(end > 0, "the value's quote is not closed");
    String rest = Printable.trim(text.substring(end + 1));
    Setting.require(
        isComment(rest),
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
      Setting.require(
          text.substring(mark.end()).matches("(?s)|\\..*|\\h*[,=].*"),
          "the # could start a comment or be part of the value; put the value in quotes");
    }
    Setting.require(
        !value.endsWith(";"), "the value ends in a semicolon; remove it, or use quotes");
    return value;
  }

  /** Writes a value so that {@link #read} reads it back. */
  public static String written(String value) {
    if (value.matches("[\\w/.:,=*-]+")) {
      return value;
    }
    String quote = value.contains("\"") ? "'" : "\"";
    return quote + value + quote;
  }
}

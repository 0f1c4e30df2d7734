package io.weft.core.settings;

import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One setting: its name, default and meaning, and how to read it from text.
 *
 * @param defaultText the default, as a user would write it
 * @param parser throws {@link IllegalArgumentException} with what it expected
 */
public record Setting<T>(
    String name, String defaultText, String meaning, Function<String, T> parser) {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,15}) ?(?:([kmg])(?:i?b)?|b)?");

  /** Marks the settings that are passwords. */
  private record Verbatim() implements Function<String, String> {
    @Override
    public String apply(String text) {
      return text;
    }
  }

  /** Marks the settings that name a file or a folder. */
  private record Location() implements Function<String, String> {
    @Override
    public String apply(String text) {
      return text;
    }
  }

  /** Whether it names a file or a folder, which a configuration file gives relative to itself. */
  public boolean isPath() {
    return parser instanceof Location;
  }

  /** Whether it is a password, whose value is never trimmed and must never be shown. */
  public boolean isSecret() {
    return parser instanceof Verbatim;
  }

  /** Reads a value, or throws an {@link IllegalArgumentException} that names this setting. */
  public T parse(String text) {
    try {
      return parser.apply(isSecret() ? text : text.strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          name + " must be " + e.getMessage() + ", not " + Printable.quote(text), e);
    }
  }

  public static Setting<String> text(String name, String defaultText, String meaning) {
    return new Setting<>(name, defaultText, meaning, text -> text);
  }

  /** Text that {@code check} must not throw on. */
  static Setting<String> checkedText(
      String name, String defaultText, String meaning, Consumer<String> check) {
    return new Setting<>(
        name,
        defaultText,
        meaning,
        text -> {
          check.accept(text);
          return text;
        });
  }

  static Setting<String> path(String name, String meaning) {
    return new Setting<>(name, "", meaning, new Location());
  }

  static Setting<String> secret(String name, String meaning) {
    return new Setting<>(name, "", meaning, new Verbatim());
  }

  public static Setting<Boolean> flag(String name, String defaultText, String meaning) {
    return new Setting<>(
        name,
        defaultText,
        meaning,
        text -> {
          require(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"), "true or false");
          return Boolean.valueOf(text);
        });
  }

  public static Setting<Long> number(
      String name, String defaultText, long min, long max, String meaning) {
    String expected = "a whole number from " + min + " to " + max;
    return new Setting<>(
        name,
        defaultText,
        meaning,
        text -> {
          require(text.matches("-?\\d{1,18}"), expected);
          long value = Long.parseLong(text);
          require(value >= min && value <= max, expected);
          return value;
        });
  }

  public static Setting<Double> factor(String name, String defaultText, String meaning) {
    return new Setting<>(
        name,
        defaultText,
        meaning,
        text -> {
          require(
              text.matches("[1-9]\\d{0,2}(\\.\\d{1,9})?"), "a number from 1 to 999, such as 1.5");
          return Double.valueOf(text);
        });
  }

  public static Setting<Long> millis(String name, String defaultText, long min, String meaning) {
    return number(name, defaultText, min, Integer.MAX_VALUE, meaning);
  }

  public static Setting<Long> size(
      String name, String defaultText, long min, long max, String meaning) {
    String expected = "a size from " + min + " to " + max + " bytes, such as 65536, 64k or 4MiB";
    return new Setting<>(
        name,
        defaultText,
        meaning,
        text -> {
          Matcher size = SIZE.matcher(text);
          require(size.matches(), expected);
          int shift =
              size.group(2) == null
                  ? 0
                  : 10 * (1 + "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)));
          long count = Long.parseLong(size.group(1));
          require(count <= max >> shift && count << shift >= min, expected);
          return count << shift;
        });
  }

  /** Throws an {@link IllegalArgumentException} with this text unless the condition holds. */
  public static void require(boolean holds, String expected) {
    if (!holds) {
      throw new IllegalArgumentException(expected);
    }
  }
}

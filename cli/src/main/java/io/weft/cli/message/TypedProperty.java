package io.weft.cli.message;

import io.weft.core.settings.Printable;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** A message's property, written {@code name=text} or {@code name:type=value}. */
public record TypedProperty(String name, Object value) {
  private static final Pattern FORM = Pattern.compile("(?s)([^:=\\s]+)(?::([^=]*))?=(.*)");

  /** Throws a {@link TypeConversionException} with what is wrong. */
  public static TypedProperty parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw new TypeConversionException(
          "write NAME=TEXT or NAME:TYPE=VALUE, with no space in the name");
    }
    String type = Objects.requireNonNullElse(parts.group(2), "string");
    try {
      return new TypedProperty(parts.group(1), convert(type, parts.group(3)));
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(Printable.quote(parts.group(3)) + " is no " + type);
    }
  }

  private static Object convert(String type, String text) {
    return switch (type) {
      case "string" -> text;
      case "boolean" -> truth(text);
      case "int" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "double" -> Double.valueOf(text);
      default ->
          throw new TypeConversionException(
              "the type must be string, boolean, int, long or double");
    };
  }

  private static boolean truth(String text) {
    if (!text.matches("(?i)true|false")) {
      throw new IllegalArgumentException();
    }
    return Boolean.parseBoolean(text);
  }
}

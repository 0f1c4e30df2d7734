package io.weft.core.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Makes text from a user or a peer safe to put in a log line or an error. */
public final class Printable {
  private static final int LONGEST = 300;

  private Printable() {}

  /** Quotes text, escaping whatever could start a new line or drive a terminal. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < Math.min(text.length(), LONGEST); i++) {
      char each = text.charAt(i);
      if (needsEscape(each)) {
        quoted.append(String.format("\\u%04x", (int) each));
      } else {
        quoted.append(each == '"' || each == '\\' ? "\\" : "").append(each);
      }
    }
    return quoted.append(text.length() > LONGEST ? "...\"" : "\"").toString();
  }

  /** The text itself, unless it could break a log's line or steer a terminal. */
  public static String quoteIfUnsafe(String text) {
    return text.chars().anyMatch(Printable::needsEscape) ? quote(text) : text;
  }

  private static boolean needsEscape(int character) {
    return switch (Character.getType(character)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }

  /** Drops white space from both ends, with the kinds that editors and web pages hide there. */
  public static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isInvisible(text.charAt(start))) {
      start++;
    }
    while (start < end && isInvisible(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** The items of a list between commas, {@linkplain #trim trimmed}, without the empty ones. */
  public static List<String> items(String list) {
    return Arrays.stream(list.split(",", -1))
        .map(Printable::trim)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private static boolean isInvisible(char each) {
    return Character.isWhitespace(each)
        || Character.isSpaceChar(each)
        || Character.getType(each) == Character.FORMAT;
  }

  /** A size in the largest unit that divides it. */
  public static String size(long bytes) {
    List<String> units = List.of("bytes", "KiB", "MiB", "GiB");
    int unit = bytes == 0 ? 0 : Math.min(units.size() - 1, Long.numberOfTrailingZeros(bytes) / 10);
    return (bytes >> (10 * unit)) + " " + units.get(unit);
  }

  /** What an exception says, or its name if it says nothing. */
  public static String reason(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
  }
}

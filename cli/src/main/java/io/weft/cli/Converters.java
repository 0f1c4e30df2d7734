package io.weft.cli;

import io.weft.core.message.Address;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.Printable;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks the values that several commands take, so that a wrong one is a usage error. */
final class Converters {
  private Converters() {}

  /** A number of messages. */
  static final class Count implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      require(text.matches("[1-9]\\d{0,17}"), "it must be a whole number from 1");
      return Long.valueOf(text);
    }
  }

  /**
   * A time with its unit, in milliseconds. A number without a unit is ambiguous and refused, unless
   * it is 0.
   */
  static final class Millis implements ITypeConverter<Long> {
    private static final Pattern TIME = Pattern.compile("(\\d{1,9}) ?(ms|s|m|h|d)");
    private static final Map<String, Long> UNITS =
        Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    @Override
    public Long convert(String text) {
      Matcher time = TIME.matcher(text.equals("0") ? "0s" : text);
      require(time.matches(), "it must be a time with its unit, as in 500ms, 10s, 5m, 2h or 1d");
      return Long.parseLong(time.group(1)) * Objects.requireNonNull(UNITS.get(time.group(2)));
    }
  }

  /** A selector. A blank one is most often a script's variable that was never set. */
  static final class Selector implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      require(!text.isBlank(), "it is empty; to take every message, leave the option out");
      try {
        MessageSelector.compile(text);
      } catch (SelectorException e) {
        throw new TypeConversionException(Printable.reason(e));
      }
      return text;
    }
  }

  /** The name of a destination or a subscription. */
  static final class Name implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      require(
          !text.isEmpty() && text.length() <= Address.LONGEST_NAME,
          "a name must have 1 to " + Address.LONGEST_NAME + " characters");
      return text;
    }
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new TypeConversionException(problem);
    }
  }
}

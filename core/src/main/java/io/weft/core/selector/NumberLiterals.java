package io.weft.core.selector;

import io.weft.core.message.Scalar;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a selector's numeric literals, which follow Java's syntax. */
final class NumberLiterals {
  private static final String DIGITS = "\\d[\\d_]*+(?<!_)";
  private static final String HEX = "\\p{XDigit}[\\p{XDigit}_]*+(?<!_)";
  private static final String EXPONENT = "[+-]?" + DIGITS;
  private static final Pattern EXACT =
      Pattern.compile("(?i)(?:0x(" + HEX + ")|0b(" + DIGITS + ")|(" + DIGITS + "))(l)?");
  private static final Pattern APPROXIMATE =
      Pattern.compile(
          "(?i)(?:0x"
              + fraction(HEX)
              + "p"
              + EXPONENT
              + "|"
              + fraction(DIGITS)
              + "(?:e"
              + EXPONENT
              + ")?)[fd]?");

  private NumberLiterals() {}

  private static String fraction(String digits) {
    return "(?:" + digits + "(?:\\.(?:" + digits + ")?)?|\\." + digits + ")";
  }

  /** Where the literal that starts at {@code start}, with a digit or a point and a digit, ends. */
  static int end(String text, int start) {
    return Math.max(end(EXACT, text, start), end(APPROXIMATE, text, start));
  }

  private static int end(Pattern pattern, String text, int start) {
    Matcher literal = pattern.matcher(text).region(start, text.length());
    return literal.lookingAt() ? literal.end() : start;
  }

  /**
   * The value of a literal. The sign is applied here, since {@code Long.MIN_VALUE} has no positive
   * counterpart.
   *
   * @throws NumberFormatException if it is out of range, or has a digit that its base lacks
   */
  static Scalar parse(String literal, boolean negative) {
    String plain = literal.replace("_", "");
    Matcher exact = EXACT.matcher(plain);
    return exact.matches() ? exact(exact, negative) : approximate((negative ? "-" : "") + plain);
  }

  private static Scalar exact(Matcher literal, boolean negative) {
    String digits = literal.group(3);
    long value;
    if (digits != null && !digits.startsWith("0")) {
      value = Long.parseLong(negative ? "-" + digits : digits);
    } else {
      int group = digits != null ? 3 : literal.group(2) != null ? 2 : 1;
      int radix = group == 3 ? 8 : group == 2 ? 2 : 16;
      long bits = Long.parseUnsignedLong(literal.group(group), radix);
      value = negative ? -bits : bits;
    }
    if (literal.group(4) == null && value == (int) value) {
      return new Scalar().setInt((int) value);
    }
    return new Scalar().setLong(value);
  }

  private static Scalar approximate(String literal) {
    Scalar value =
        literal.endsWith("f") || literal.endsWith("F")
            ? new Scalar().setFloat(Float.parseFloat(literal))
            : new Scalar().setDouble(Double.parseDouble(literal));
    if (Double.isInfinite(value.asDouble())) {
      throw new NumberFormatException();
    }
    return value;
  }
}

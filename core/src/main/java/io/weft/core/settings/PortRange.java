package io.weft.core.settings;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports from {@code first} to {@code last}, written as {@code 7652-7779} or as one number. */
public record PortRange(int first, int last) {
  private static final Pattern FORM = Pattern.compile("(\\d{1,5})(?: ?- ?(\\d{1,5}))?");
  private static final String EXPECTED = "a port from 1 to 65535, or a range such as 7652-7779";

  static PortRange parse(String text) {
    Matcher parts = FORM.matcher(text);
    Setting.require(parts.matches(), EXPECTED);
    int first = Integer.parseInt(parts.group(1));
    int last = parts.group(2) == null ? first : Integer.parseInt(parts.group(2));
    Setting.require(first >= 1 && first <= last && last <= 0xFFFF, EXPECTED);
    return new PortRange(first, last);
  }

  @Override
  public String toString() {
    return first == last ? String.valueOf(first) : first + "-" + last;
  }
}

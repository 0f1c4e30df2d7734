package io.weft.cli;

import java.util.Locale;

/** Writes sizes and times for people, rounded and with a unit. */
final class Units {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;

  /** From here a figure with one decimal would round to 1024.0. */
  private static final double NEXT_UNIT = 1023.95;

  private Units() {}

  static String size(long bytes) {
    double figure = bytes;
    int unit = 0;
    while (figure >= NEXT_UNIT) {
      figure /= 1024;
      unit++;
    }
    return unit == 0
        ? bytes + " B"
        : String.format(Locale.ROOT, "%.1f %ciB", figure, "KMGTPE".charAt(unit - 1));
  }

  static String time(long millis) {
    if (millis < 1000) {
      return millis + " ms";
    }
    if (millis < 2 * MINUTE) {
      return String.format(Locale.ROOT, "%.1f s", millis / 1e3);
    }
    if (millis < 2 * HOUR) {
      return millis / MINUTE + " min";
    }
    return millis < 2 * DAY ? millis / HOUR + " h" : millis / DAY + " d";
  }
}

package io.weft.core.settings;

import io.weft.core.wait.Spin;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long a thread polls before it sleeps. A client and a node each have this setting. */
public final class WaitSettings {
  private static final Pattern TIME = Pattern.compile("(\\d{1,6}) ?(us|µs|μs|ms|s)");

  /** Its value is in nanoseconds. */
  public static final Setting<Long> WAIT_STRATEGY =
      new Setting<>(
          "waitStrategy",
          "sleep",
          "How a thread waits for messages: sleep polls for 100 microseconds first, a time such as 500us or 20ms polls for that long, and spin never sleeps.",
          WaitSettings::nanos);

  private WaitSettings() {}

  private static long nanos(String given) {
    String text = given.toLowerCase(Locale.ROOT);
    if (text.equals("sleep")) {
      return Spin.LIMIT_NANOS;
    } else if (text.equals("spin")) {
      return Spin.ENDLESS;
    }
    Matcher time = TIME.matcher(text);
    Setting.require(
        time.matches(), "sleep, spin, or a time with its unit, such as 500us, 20ms or 1s");
    TimeUnit unit =
        switch (time.group(2)) {
          case "s" -> TimeUnit.SECONDS;
          case "ms" -> TimeUnit.MILLISECONDS;
          default -> TimeUnit.MICROSECONDS;
        };
    return unit.toNanos(Long.parseLong(time.group(1)));
  }
}

package io.weft.cli.process;

import io.weft.core.settings.Printable;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** Shows each log record as one line on standard error. */
public final class LogLines extends Formatter {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneId.systemDefault());
  private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  private LogLines() {}

  /** Does nothing if the user has configured logging. */
  static void install() {
    if (!isConfigured()) {
      for (Handler handler : Logger.getLogger("").getHandlers()) {
        handler.setFormatter(new LogLines());
      }
    }
  }

  /** Leaves out all but warnings and errors, unless the user has configured logging. */
  public static void showOnlyWarnings() {
    if (!isConfigured()) {
      Logger.getLogger("").setLevel(Level.WARNING);
    }
  }

  private static boolean isConfigured() {
    return System.getProperty("java.util.logging.config.file") != null;
  }

  @Override
  public String format(LogRecord log) {
    String cause = log.getThrown() == null ? "" : ": " + describe(log.getThrown());
    String level = log.getLevel().getName().replace("SEVERE", "ERROR");
    return "%s %s %s%n"
        .formatted(TIME.format(log.getInstant()), level, oneLine(formatMessage(log) + cause));
  }

  /**
   * Describes a failure. A checked exception's message is written for users. Any other is a bug, so
   * its top stack frame is added.
   */
  static String describe(Throwable failure) {
    if (failure instanceof RuntimeException || failure instanceof Error) {
      StackTraceElement[] frames = failure.getStackTrace();
      return frames.length == 0 ? failure.toString() : failure + ", in " + frames[0];
    }
    return Printable.reason(failure);
  }

  static String oneLine(String text) {
    return BREAKS.matcher(text).replaceAll(" ").strip();
  }
}

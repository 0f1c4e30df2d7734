package io.weft.core.hello;

import io.weft.core.wait.Deadline;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;

/**
 * Warns of what peers do wrong, up to a ration for each subject, so that a flood can neither fill
 * the log nor hide another subject. The rest is logged only for debugging. Not thread-safe.
 */
final class RateLimitedLog {
  static final int LINES_A_MINUTE = 10;

  private static final Logger LOG = System.getLogger("io.weft.hello");
  private static final long MINUTE = 60_000;

  private final Map<String, Ration> rations = new HashMap<>();

  private static final class Ration {
    Deadline renewal = Deadline.afterMillis(0);
    long lines;
  }

  /** The subject is one of a fixed few, and never a peer's text. */
  void warn(String subject, String line) {
    Ration ration = rations.computeIfAbsent(subject, first -> new Ration());
    String note = "";
    if (ration.renewal.hasPassed()) {
      if (ration.lines > LINES_A_MINUTE) {
        note = " (" + (ration.lines - LINES_A_MINUTE) + " such lines were left out)";
      }
      ration.renewal = Deadline.afterMillis(MINUTE);
      ration.lines = 0;
    }
    if (++ration.lines == LINES_A_MINUTE) {
      note = " (further such lines are left out for up to a minute)";
    }
    LOG.log(ration.lines <= LINES_A_MINUTE ? Level.WARNING : Level.DEBUG, line + note);
  }
}

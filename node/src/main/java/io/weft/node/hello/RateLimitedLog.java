package io.weft.node.hello;

import io.weft.core.wait.Deadline;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;

/**
 * Logs warnings about misbehaving peers, up to a quota a minute for each subject, so that a flood
 * can neither fill the log nor hide another subject. The rest is logged at debug level. Not
 * thread-safe.
 */
final class RateLimitedLog {
  static final int LINES_A_MINUTE = 10;

  private static final Logger LOG = System.getLogger("io.weft.hello");
  private static final long MINUTE = 60_000;

  private final Map<String, Quota> quotas = new HashMap<>();

  private static final class Quota {
    Deadline renewal = Deadline.afterMillis(0);
    long lines;
  }

  /** The subject is one of a fixed few, and never a peer's text. */
  void warn(String subject, String line) {
    Quota quota = quotas.computeIfAbsent(subject, first -> new Quota());
    String note = "";
    if (quota.renewal.hasPassed()) {
      if (quota.lines > LINES_A_MINUTE) {
        note = " (" + (quota.lines - LINES_A_MINUTE) + " such lines were left out)";
      }
      quota.renewal = Deadline.afterMillis(MINUTE);
      quota.lines = 0;
    }
    if (++quota.lines == LINES_A_MINUTE) {
      note = " (further such lines are left out for up to a minute)";
    }
    LOG.log(quota.lines <= LINES_A_MINUTE ? Level.WARNING : Level.DEBUG, line + note);
  }
}

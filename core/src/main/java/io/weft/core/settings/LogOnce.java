package io.weft.core.settings;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Logs a line only once, where each new connection or factory would repeat it. Any thread may call.
 */
public final class LogOnce {
  /** For what a user should know about a URL or a setting. */
  public static final Logger LOG = System.getLogger("io.weft.settings");

  private static final int MOST_REMEMBERED = 1024;
  private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();

  private LogOnce() {}

  /** True the first time that this JVM meets a subject. */
  public static boolean isNew(String subject) {
    if (SEEN.size() >= MOST_REMEMBERED) {
      SEEN.clear();
    }
    return SEEN.add(subject);
  }

  /** Logs a line as information, and its repeats only for debugging. */
  public static void inform(Logger logger, String line) {
    logger.log(isNew(line) ? Level.INFO : Level.DEBUG, line);
  }

  public static void warn(String line) {
    if (isNew(line)) {
      LOG.log(Level.WARNING, line);
    }
  }
}

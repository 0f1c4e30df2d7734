package io.weft.cli.process;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * Ends a server's process when one of its threads dies of an {@link Error}, such as a full heap.
 * Otherwise the server would run on without that thread, and its supervisor would not restart it.
 */
public final class UncaughtErrors {
  private static final Logger LOG = System.getLogger("io.weft.node");

  private UncaughtErrors() {}

  /** Takes effect for all threads of the process. */
  public static void haltProcess() {
    Thread.setDefaultUncaughtExceptionHandler(UncaughtErrors::handle);
  }

  private static void handle(Thread thread, Throwable failure) {
    try {
      LOG.log(Level.ERROR, "The thread " + thread.getName() + " has died", failure);
    } finally {
      // With a full heap even the log may fail, and a shutdown hook could wait for the dead thread.
      if (failure instanceof Error) {
        Runtime.getRuntime().halt(1);
      }
    }
  }
}

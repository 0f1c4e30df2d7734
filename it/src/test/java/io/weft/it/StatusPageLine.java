package io.weft.it;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Finds the status page's URL in the log of a node that is starting, as an operator does. */
final class StatusPageLine extends Handler implements AutoCloseable {
  private static final String PREFIX = "The status page is at ";

  volatile String url;

  private final Logger logger = Logger.getLogger("io.weft.node");
  private final Level before = logger.getLevel();

  StatusPageLine() {
    logger.setLevel(logger.isLoggable(Level.INFO) ? before : Level.INFO);
    logger.addHandler(this);
  }

  @Override
  public void publish(LogRecord line) {
    if (line.getMessage().startsWith(PREFIX)) {
      url = line.getMessage().substring(PREFIX.length());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setLevel(before);
  }
}

package io.weft.it.link;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what the hello logs at INFO and above, in place of the console. */
public final class HelloLog extends Handler implements AutoCloseable {
  private final Logger logger;
  private final List<LogRecord> records = new CopyOnWriteArrayList<>();

  HelloLog() {
    this("io.weft.hello");
  }

  public HelloLog(String name) {
    logger = Logger.getLogger(name);
    logger.addHandler(this);
    logger.setUseParentHandlers(false);
  }

  /** Each as its level and message, followed by the exception if one was logged. */
  public List<String> lines() {
    return records.stream()
        .map(
            each ->
                each.getLevel()
                    + " "
                    + each.getMessage()
                    + (each.getThrown() == null ? "" : "\n" + each.getThrown()))
        .toList();
  }

  @Override
  public void publish(LogRecord record) {
    records.add(record);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
  }
}

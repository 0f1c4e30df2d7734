package io.weft.cli;

import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.jms.error.Errors;
import jakarta.jms.JMSException;

/**
 * A connection for administrative requests, which the Jakarta Messaging API lacks. For one thread.
 */
final class AdminConnection implements AutoCloseable {
  private final EngineDriver driver;

  AdminConnection(EngineDriver driver) {
    this.driver = driver;
  }

  /** Waits for the answer, and throws if it is a refusal. */
  Reply call(Request request) throws JMSException {
    return Errors.get(() -> driver.call(request));
  }

  @Override
  public void close() {
    driver.close();
  }
}

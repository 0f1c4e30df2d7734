package io.weft.cli;

import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.jms.client.Client;
import jakarta.jms.JMSException;

/**
 * A connection for administrative requests, which the Jakarta Messaging API lacks. For one thread.
 */
final class AdminConnection implements AutoCloseable {
  private final Client client;

  AdminConnection(Client client) {
    this.client = client;
  }

  /** Waits for the answer, and throws if it is a refusal. */
  Reply call(Request request) throws JMSException {
    client.lock();
    try {
      return client.await(client.engine().call(request));
    } finally {
      client.unlock();
    }
  }

  @Override
  public void close() {
    client.close();
  }
}

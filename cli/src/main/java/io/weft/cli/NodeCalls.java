package io.weft.cli;

import io.weft.core.control.Reply;
import io.weft.core.control.Request;
import io.weft.jms.client.Client;
import jakarta.jms.JMSException;

/** A connection for the calls that Jakarta Messaging has no words for. For one thread. */
final class NodeCalls implements AutoCloseable {
  private final Client client;

  NodeCalls(Client client) {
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

package io.weft.jms.context;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.concurrent.atomic.AtomicInteger;

/** A connection that closes with the last context that uses it. Thread-safe. */
final class SharedConnection {
  private final Connection connection;
  private final AtomicInteger users = new AtomicInteger(1);

  SharedConnection(Connection connection) {
    this.connection = connection;
  }

  Connection get() {
    return connection;
  }

  /** Adds a user, unless the last has already left. */
  boolean tryRetain() {
    return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void release() throws JMSException {
    if (users.decrementAndGet() == 0) {
      connection.close();
    }
  }
}

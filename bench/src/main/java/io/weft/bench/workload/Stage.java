package io.weft.bench.workload;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;

/**
 * The connections of one workload, and the names of its destinations. A session acknowledges
 * automatically unless said. For one thread, which hands each session to one other.
 */
public final class Stage implements AutoCloseable {
  private final ConnectionFactory factory;
  private final String prefix;
  private final List<Connection> connections = new ArrayList<>();

  /** The names of its destinations start with the prefix. */
  public Stage(ConnectionFactory factory, String prefix) {
    this.factory = factory;
    this.prefix = prefix;
  }

  /** The one session of a new connection. */
  Session connect() throws JMSException {
    return connect(Session.AUTO_ACKNOWLEDGE);
  }

  Session connect(int mode) throws JMSException {
    Connection connection = factory.createConnection();
    connections.add(connection);
    Session session = connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
    connection.start();
    return session;
  }

  Queue queue(Session session, int index) throws JMSException {
    return session.createQueue(queueName(prefix, index));
  }

  public static String queueName(String prefix, int index) {
    return prefix + ".queue" + index;
  }

  Topic topic(Session session) throws JMSException {
    return session.createTopic(prefix + ".topic");
  }

  /** Discards what a workload that was cut short has left in the first so many queues. */
  public void sweep(int queues) throws JMSException {
    Session session = connect();
    for (int index = 0; index < queues; index++) {
      try (MessageConsumer consumer = session.createConsumer(queue(session, index))) {
        Message left;
        do {
          left = consumer.receiveNoWait();
        } while (left != null);
      }
    }
  }

  @Override
  public void close() throws JMSException {
    for (Connection connection : connections) {
      connection.close();
    }
  }
}

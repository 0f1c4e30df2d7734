package io.weft.jms.session;

import jakarta.jms.ConnectionConsumer;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import org.jspecify.annotations.Nullable;

/** The part of a connection that makes connection consumers. */
abstract class ConnectionConsumers implements QueueConnection, TopicConnection {
  private final MessagingDomain domain;

  ConnectionConsumers(MessagingDomain domain) {
    this.domain = domain;
  }

  abstract ConnectionConsumer feed(
      ServerSessionPool pool, int maxMessages, WeftConnectionConsumer.Source source)
      throws JMSException;

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return feed(pool, maxMessages, session -> session.createConsumer(destination, selector));
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) queue, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) topic, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return feed(pool, maxMessages, session -> session.createSharedConsumer(topic, name, selector));
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return feed(
        pool, maxMessages, session -> session.createDurableConsumer(topic, name, selector, false));
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    domain.require(MessagingDomain.TOPICS);
    return feed(
        pool, maxMessages, session -> session.createSharedDurableConsumer(topic, name, selector));
  }
}

package io.weft.ra.inbound;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Topic;
import org.jspecify.annotations.Nullable;

/**
 * What a bean consumes. Each of its sessions has a consumer, so a topic is consumed through a
 * shared subscription.
 *
 * @param name the subscription's name, which a queue does not use
 */
public record BeanSubscription(
    Destination destination, @Nullable String selector, String name, boolean durable) {

  ConnectionConsumer open(Connection connection, ServerSessionPool pool) throws JMSException {
    if (!(destination instanceof Topic topic)) {
      return connection.createConnectionConsumer(destination, selector, pool, 1);
    }
    return durable
        ? connection.createSharedDurableConnectionConsumer(topic, name, selector, pool, 1)
        : connection.createSharedConnectionConsumer(topic, name, selector, pool, 1);
  }
}

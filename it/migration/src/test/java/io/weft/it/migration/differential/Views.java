package io.weft.it.migration.differential;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.LinkedHashMap;
import java.util.Map;

/** Ways to write a received message as text that does not depend on its provider's classes. */
final class Views {
  private Views() {}

  static String body(Message message) throws JMSException {
    return ((TextMessage) message).getText();
  }

  /** As in {@code 1 to queue orders}. */
  static String destination(Message message) throws JMSException {
    Destination to = message.getJMSDestination();
    return body(message)
        + (to instanceof Queue queue
            ? " to queue " + queue.getQueueName()
            : " to topic " + ((Topic) to).getTopicName());
  }

  /** As in {@code open#1}, or {@code open#2 redelivered}. */
  static String delivery(Message message) throws JMSException {
    return body(message)
        + "#"
        + message.getIntProperty("JMSXDeliveryCount")
        + (message.getJMSRedelivered() ? " redelivered" : "");
  }

  /** As in {@code 1 {colour=red, size=null}}. */
  static Application.View properties(String... names) {
    return message -> {
      Map<String, Object> values = new LinkedHashMap<>();
      for (String name : names) {
        values.put(name, message.getObjectProperty(name));
      }
      return body(message) + " " + values;
    };
  }
}

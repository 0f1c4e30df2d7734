package io.weft.cli.demo;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;

/** The kinds of destination that the demo tries, each with a queue for its replies. */
public enum DestinationKind {
  QUEUE,
  TOPIC;

  Destination destination(Session session) throws JMSException {
    return this == QUEUE ? session.createQueue("demo.queue") : session.createTopic("demo.topic");
  }

  Queue replies(Session session) throws JMSException {
    return session.createQueue(this == QUEUE ? "demo.queue.replies" : "demo.topic.replies");
  }
}

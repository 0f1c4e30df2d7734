package io.weft.jms.congestion;

/** How far one plain subscriber is behind its topic. */
public interface SubscriberLag {
  /** Identifies the subscriber at its node, until its link is replaced. */
  long getId();

  /** The topic or wildcard that the subscriber subscribes to. */
  String getTopicName();

  /** The client id of the subscriber's connection, or empty. */
  String getClientID();

  /** Whether the subscriber belongs to the connection that receives this report. */
  boolean isOwn();

  /** How many messages the subscriber has not read. */
  long getMessages();

  /** The size of the unread messages in the topic's log. */
  long getBytes();

  /** The age of the oldest unread message, by the node's clock. */
  long getMillis();

  /**
   * The bytes that have left the ring, and that the node keeps in the overflow for the subscriber.
   */
  long getSpilledBytes();
}

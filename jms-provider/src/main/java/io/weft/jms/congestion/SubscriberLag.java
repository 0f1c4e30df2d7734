package io.weft.jms.congestion;

/** How far one plain subscriber is behind its topic. */
public interface SubscriberLag {
  /** Names the subscription at its node, until its link is replaced. */
  long getId();

  /** The topic or wildcard that it subscribes to. */
  String getTopicName();

  /** Its connection's client id, or empty. */
  String getClientID();

  /** Whether it belongs to the connection that is told. */
  boolean isOwn();

  /** The messages that it has not read. */
  long getMessages();

  /** Their size in the topic's log. */
  long getBytes();

  /** The age of the oldest of them, by the node's clock. */
  long getMillis();

  /** The bytes that have left the ring, and that the node keeps for it. */
  long getSpilledBytes();
}

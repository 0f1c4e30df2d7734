package io.weft.client;

import org.jspecify.annotations.Nullable;

/** A message that is being handed to the application, still encoded. */
public interface IncomingMessage {
  /** The encoded message. It is never changed, so any number of message objects can share it. */
  byte[] message();

  /** The JMSXDeliveryCount. */
  int count();

  /**
   * How many messages a subscriber missed just before this one: 0 for none, -1 if it is not known.
   */
  long missed();

  /** Null for a message that is only being looked at. */
  @Nullable Acknowledger acknowledger();
}

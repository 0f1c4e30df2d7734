package io.weft.core.protocol;

/** What a delivery does to a message in a queue. */
public enum ConsumeMode {
  /** If the consumer is lost, the message goes to another. */
  AT_LEAST_ONCE,
  /** If the consumer is lost, so is the message. */
  AT_MOST_ONCE,
  /** The message stays. */
  BROWSE
}

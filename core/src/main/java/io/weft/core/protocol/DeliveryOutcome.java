package io.weft.core.protocol;

/** What became of a delivery. */
public enum DeliveryOutcome {
  ACKNOWLEDGED,
  /** The application saw it and wants it again; this counts towards {@code maxDeliveryAttempts}. */
  FAILED,
  /** It expired before it could be handed over. */
  EXPIRED,
  /** The application never saw it after all. */
  UNSEEN
}

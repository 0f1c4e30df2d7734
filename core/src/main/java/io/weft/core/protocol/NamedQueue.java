package io.weft.core.protocol;

import io.weft.core.settings.Printable;

/**
 * The target of an operator's command: a queue, or the one that holds a durable subscription's
 * messages.
 *
 * @param clientId the subscription's, or empty
 */
public record NamedQueue(String name, boolean isSubscription, String clientId) {
  @Override
  public String toString() {
    return (isSubscription ? "durable subscription " : "queue ")
        + Printable.quote(name)
        + (clientId.isEmpty() ? "" : " of client " + Printable.quote(clientId));
  }
}

package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.IncomingMessage;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Inbox;
import io.weft.core.settings.DeliverySettings;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves one consumer's messages from its inbox to the session's unacknowledged deliveries, both for
 * {@code receive} and for the thread that calls its listener. Needs the lock.
 */
final class ConsumerState {
  final Inbox inbox;
  final @Nullable RateLimit rate;
  @Nullable Consumer<IncomingMessage> listener;

  /** Read without the lock too. */
  volatile boolean closed;

  private final SessionState session;

  /** The range that the next message extends, unless the session has taken its ranges since. */
  private @Nullable DeliveryRange latest;

  private long rangesTaken;

  ConsumerState(SessionState session, Inbox inbox) {
    this.session = session;
    this.inbox = inbox;
    rate =
        RateLimit.of(
            session.driver, session.driver.settings().get(DeliverySettings.CONSUMER_MAX_RATE));
  }

  /** Its listener, unless it is closed. */
  @Nullable Consumer<IncomingMessage> activeListener() {
    return closed ? null : listener;
  }

  /** Takes a message from the inbox into the session's unacknowledged deliveries. */
  Delivery take(Delivery delivery) {
    if (rate != null) {
      rate.count();
    }
    boolean extendsLatest =
        session.mode != AckMode.INDIVIDUAL && rangesTaken == session.rangesTaken();
    DeliveryRange range = inbox.take(delivery, extendsLatest ? latest : null);
    if (range != latest) {
      latest = range;
      rangesTaken = session.rangesTaken();
      session.unacked.add(range);
    }
    return session.present(delivery, session.unacked.acknowledger(range));
  }
}

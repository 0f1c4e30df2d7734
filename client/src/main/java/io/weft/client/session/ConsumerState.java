package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.IncomingMessage;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.InboxGroup;
import io.weft.core.settings.DeliverySettings;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves one consumer's messages from its inboxes to the session's unacknowledged deliveries, both
 * for {@code receive} and for the thread that calls its listener. Needs the lock.
 */
final class ConsumerState {
  final InboxGroup inboxes;
  final @Nullable RateLimit rate;
  @Nullable Consumer<IncomingMessage> listener;

  /** Read without the lock too. */
  volatile boolean closed;

  private final SessionState session;

  /** The next message extends a range only if the session has not taken its ranges since. */
  private long rangesTaken;

  ConsumerState(SessionState session, InboxGroup inboxes) {
    this.session = session;
    this.inboxes = inboxes;
    rate =
        RateLimit.of(
            session.driver, session.driver.settings().get(DeliverySettings.CONSUMER_MAX_RATE));
  }

  /** Its listener, unless it is closed. */
  @Nullable Consumer<IncomingMessage> activeListener() {
    return closed ? null : listener;
  }

  /** Takes the message that was just peeked at into the session's unacknowledged deliveries. */
  Delivery take(Delivery delivery) {
    if (rate != null) {
      rate.count();
    }
    if (session.mode == AckMode.INDIVIDUAL || rangesTaken != session.rangesTaken()) {
      rangesTaken = session.rangesTaken();
      inboxes.endRanges();
    }
    Inbox inbox = inboxes.source();
    DeliveryRange latest = inbox.latestRange();
    DeliveryRange range = inbox.take(delivery, latest);
    inboxes.pass();
    if (range != latest) {
      session.unacked.add(range);
    }
    return session.present(delivery, session.unacked.acknowledger(range));
  }
}

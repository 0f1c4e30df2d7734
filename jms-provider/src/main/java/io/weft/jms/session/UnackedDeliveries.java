package io.weft.jms.session;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.wait.Deadline;
import io.weft.jms.client.Client;
import io.weft.jms.engine.DeliveryRange;
import io.weft.jms.engine.PendingCall;
import io.weft.jms.message.Acknowledger;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The deliveries that one session has received and not yet settled. Needs the lock, except where it
 * says.
 */
final class UnackedDeliveries {
  private final Client client;
  private final boolean blocking;
  private final Supplier<AckMode> mode;
  private final Acknowledger checkOpen;
  private final Acknowledger acknowledgeAll = this::acknowledge;
  private final List<DeliveryRange> ranges = new ArrayList<>();
  private int pruneAt = 64;

  /** {@code checkOpen} throws once the session is closed. */
  UnackedDeliveries(Client client, Supplier<AckMode> mode, Acknowledger checkOpen) {
    this.client = client;
    this.mode = mode;
    this.checkOpen = checkOpen;
    blocking = client.settings().get(ClientSettings.BLOCK_ON_ACKNOWLEDGE);
  }

  /** Adds a new delivery range. */
  void add(DeliveryRange range) {
    if (ranges.size() >= pruneAt) {
      ranges.removeIf(DeliveryRange::isSettled);
      pruneAt = 64 + 2 * ranges.size();
    }
    ranges.add(range);
  }

  boolean isEmpty() {
    return ranges.isEmpty();
  }

  /** What {@link Message#acknowledge} does for a message that needs no acknowledgement. */
  Acknowledger noAcknowledger() {
    return checkOpen;
  }

  /** What {@link Message#acknowledge} does for a message in this delivery range. */
  Acknowledger acknowledger(DeliveryRange range) {
    return switch (mode.get()) {
      case CLIENT -> acknowledgeAll;
      case INDIVIDUAL -> () -> acknowledge(List.of(range));
      default -> checkOpen;
    };
  }

  /** Acknowledges all deliveries at the application's request. Takes the lock. */
  void acknowledge() throws JMSException {
    acknowledge(ranges);
  }

  private void acknowledge(List<DeliveryRange> chosen) throws JMSException {
    client.lock();
    try {
      checkOpen.acknowledge();
      client.engine().checkAlive();
      boolean waits =
          blocking && chosen.stream().anyMatch(each -> each.isPersistent() && !each.isSettled());
      boolean stale =
          waits && chosen.stream().anyMatch(each -> each.isStale() && !each.isSettled());
      chosen.forEach(DeliveryRange::acknowledge);
      client.flush();
      if (waits && (stale || !sync())) {
        throw new jakarta.jms.IllegalStateException(
            "The link to the node was lost before it had the acknowledgement; the messages may come again");
      }
    } finally {
      client.unlock();
    }
  }

  /** Waits for the node's disk, and tells whether the link lasted. */
  private boolean sync() {
    PendingCall call = client.engine().call(new Request.Sync());
    client.awaitUninterruptibly(call::isDone, Deadline.NEVER);
    return !call.hasFailedWith(ErrorCode.LINK_LOST);
  }

  /**
   * Acknowledges all deliveries in an automatic mode. Except under DUPS_OK, a persistent message's
   * acknowledgement is sent before the next message is delivered.
   */
  void acknowledgeAutomatically() {
    boolean urgent = false;
    for (int i = 0; i < ranges.size(); i++) {
      urgent |= ranges.get(i).isPersistent();
      ranges.get(i).acknowledge();
    }
    ranges.clear();
    if (!urgent || mode.get() == AckMode.DUPS_OK) {
      client.flushLazily();
    } else if (blocking) {
      sync();
    } else {
      client.flush();
    }
  }

  /** Has everything delivered again. */
  void fail() {
    takeAll().forEach(DeliveryRange::fail);
    client.signal();
    client.flushLazily();
  }

  List<DeliveryRange> takeAll() {
    List<DeliveryRange> all = List.copyOf(ranges);
    ranges.clear();
    return all;
  }
}

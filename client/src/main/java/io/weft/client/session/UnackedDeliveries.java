package io.weft.client.session;

import io.weft.client.AckMode;
import io.weft.client.Acknowledger;
import io.weft.client.ClientException;
import io.weft.client.engine.DeliveryRange;
import io.weft.client.engine.Engine;
import io.weft.client.engine.PendingCall;
import io.weft.client.io.EngineDriver;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.DeliverySettings;
import io.weft.core.wait.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The deliveries that one session has received and not yet settled. Needs the lock, except where it
 * says.
 */
final class UnackedDeliveries {
  /** Whether the connection acknowledges each delivery at once, whatever the session's mode. */
  final boolean preAcknowledges;

  private final EngineDriver driver;
  private final boolean lazy;
  private final boolean blocking;
  private final Supplier<AckMode> mode;
  private final Acknowledger checkOpen;
  private final Acknowledger acknowledgeAll = this::acknowledge;
  private final List<DeliveryRange> ranges = new ArrayList<>();
  private int pruneAt = 64;

  /** {@code checkOpen} throws once the session is closed. */
  UnackedDeliveries(EngineDriver driver, Supplier<AckMode> mode, Acknowledger checkOpen) {
    this.driver = driver;
    this.mode = mode;
    this.checkOpen = checkOpen;
    blocking = driver.settings().get(ClientSettings.BLOCK_ON_ACKNOWLEDGE);
    lazy = driver.settings().get(DeliverySettings.OPTIMIZE_ACKNOWLEDGE);
    preAcknowledges = driver.settings().get(DeliverySettings.PRE_ACKNOWLEDGE);
  }

  /** Adds a new delivery range. */
  void add(DeliveryRange range) {
    if (preAcknowledges) {
      range.acknowledge();
      return;
    }
    if (ranges.size() >= pruneAt) {
      ranges.removeIf(DeliveryRange::isSettled);
      pruneAt = 64 + 2 * ranges.size();
    }
    ranges.add(range);
  }

  boolean isEmpty() {
    return ranges.isEmpty();
  }

  /** What acknowledging does for a message that needs no acknowledgement. */
  Acknowledger noAcknowledger() {
    return checkOpen;
  }

  /** What acknowledging does for a message in this delivery range. */
  Acknowledger acknowledger(DeliveryRange range) {
    return switch (mode.get()) {
      case CLIENT -> acknowledgeAll;
      case INDIVIDUAL -> () -> acknowledge(List.of(range));
      default -> checkOpen;
    };
  }

  /** Acknowledges all deliveries at the application's request. Takes the lock. */
  void acknowledge() throws ClientException {
    acknowledge(ranges);
  }

  private void acknowledge(List<DeliveryRange> chosen) throws ClientException {
    driver.lock();
    try {
      checkOpen.acknowledge();
      driver.engine().checkAlive();
      boolean waits =
          blocking && chosen.stream().anyMatch(each -> each.isPersistent() && !each.isSettled());
      boolean stale =
          waits && chosen.stream().anyMatch(each -> each.isStale() && !each.isSettled());
      List<Engine> keepers = waits ? keepersOf(chosen) : List.of();
      chosen.forEach(DeliveryRange::acknowledge);
      driver.flush();
      if (waits && (stale || !sync(keepers))) {
        throw new ClientException(
            ErrorCode.ILLEGAL_STATE,
            "The link to the node was lost before it had the acknowledgement; the messages may come again");
      }
    } finally {
      driver.unlock();
    }
  }

  /** The engines of the partitions that keep unsettled messages of these ranges on disk. */
  private static List<Engine> keepersOf(List<DeliveryRange> chosen) {
    List<Engine> keepers = new ArrayList<>(1);
    for (DeliveryRange range : chosen) {
      if (range.isPersistent() && !range.isSettled() && !keepers.contains(range.engine())) {
        keepers.add(range.engine());
      }
    }
    return keepers;
  }

  /** Waits for these partitions' disks, and tells whether the links lasted. */
  private boolean sync(List<Engine> keepers) {
    List<PendingCall> calls = keepers.stream().map(each -> each.call(new Request.Sync())).toList();
    driver.awaitUninterruptibly(PendingCall.allDone(calls), Deadline.NEVER);
    return calls.stream().noneMatch(call -> call.hasFailedWith(ErrorCode.LINK_LOST));
  }

  /**
   * Acknowledges all deliveries in an automatic mode. Except under DUPS_OK, a persistent message's
   * acknowledgement is sent before the next message is delivered.
   */
  void acknowledgeAutomatically() {
    List<Engine> keepers = blocking ? keepersOf(ranges) : List.of();
    boolean urgent = false;
    for (int i = 0; i < ranges.size(); i++) {
      urgent |= ranges.get(i).isPersistent();
      ranges.get(i).acknowledge();
    }
    ranges.clear();
    if (!urgent || lazy || mode.get() == AckMode.DUPS_OK) {
      driver.flushLazily();
    } else if (!keepers.isEmpty()) {
      sync(keepers);
    } else {
      driver.flush();
    }
  }

  /** Has everything delivered again. */
  void fail() {
    takeAll().forEach(DeliveryRange::fail);
    driver.signal();
    driver.flushLazily();
  }

  List<DeliveryRange> takeAll() {
    List<DeliveryRange> all = List.copyOf(ranges);
    ranges.clear();
    return all;
  }
}

package io.weft.client.session;

import io.weft.client.ClientException;
import io.weft.client.engine.Delivery;
import io.weft.client.engine.Failure;
import io.weft.client.engine.InboxGroup;
import io.weft.client.io.EngineDriver;
import io.weft.core.settings.ClientSettings;
import io.weft.core.wait.Deadline;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Blocks a receiver until one of its inboxes has a message. Needs the lock. */
final class ReceiveWait {

  private final EngineDriver driver;
  private final InboxGroup inboxes;
  private final BooleanSupplier mayTake;
  private final BooleanSupplier ended;
  private final BooleanSupplier ready = this::isReady;
  private final long grace;

  /**
   * False from when the node misses a deadline in {@link #ask} until it answers the ping that
   * follows. Receives do not wait out the grace period meanwhile.
   */
  private BooleanSupplier overdue = () -> true;

  ReceiveWait(
      EngineDriver driver, InboxGroup inboxes, BooleanSupplier mayTake, BooleanSupplier ended) {
    this.driver = driver;
    this.inboxes = inboxes;
    this.mayTake = mayTake;
    this.ended = ended;
    grace = driver.settings().get(ClientSettings.RECEIVE_GRACE);
  }

  @Nullable Delivery peek() {
    return mayTake.getAsBoolean() && !ended.getAsBoolean() ? inboxes.peek() : null;
  }

  private boolean isReady() {
    return peek() != null
        || ended.getAsBoolean()
        || inboxes.failure() != null
        || driver.engine().failure() != null;
  }

  /** Waits until a limit, if there is one, lets another message pass. */
  void awaitTurn(@Nullable RateLimit rate) throws ClientException {
    if (rate != null) {
      rate.await(ended);
    }
  }

  /**
   * The next message, not yet taken; null if none comes in time or the receiver is closed.
   *
   * @param millis 0 waits for ever
   */
  @Nullable Delivery next(long millis) throws ClientException {
    Delivery delivery = peek();
    if (delivery != null) {
      return delivery;
    }
    Deadline deadline = millis == 0 ? Deadline.NEVER : driver.deadline(millis);
    while (millis >= 0 && awaitMessage(deadline)) {
      delivery = peek();
      if (delivery != null || hasEnded()) {
        return delivery;
      }
    }
    if (millis < grace && mayTake.getAsBoolean() && overdue.getAsBoolean()) {
      delivery = ask(driver.deadline(grace - Math.max(0, millis)));
    }
    if (delivery == null && !hasEnded()) {
      inboxes.returnPrefetched();
      driver.flush();
    }
    return delivery;
  }

  private boolean awaitMessage(Deadline deadline) throws ClientException {
    if (driver.awaitMessage(ready, deadline)) {
      return true;
    }
    EngineDriver.checkNotInterrupted();
    return false;
  }

  /** The next message that is waiting at the node, if the node answers in time. */
  @Nullable Delivery ask(Deadline deadline) throws ClientException {
    Delivery delivery = peek();
    if (delivery != null || hasEnded()) {
      return delivery;
    }
    BooleanSupplier drained = inboxes.drain();
    BooleanSupplier known = () -> isReady() || drained.getAsBoolean();
    if (!driver.await(known, deadline)) {
      overdue = inboxes.ping();
    }
    return peek();
  }

  /** True if the receiver is closed; throws if it has failed. */
  boolean hasEnded() throws ClientException {
    if (ended.getAsBoolean()) {
      return true;
    }
    driver.engine().checkAlive();
    Failure failure = inboxes.failure();
    if (failure != null) {
      throw failure.toException();
    }
    return false;
  }
}

package io.weft.jms.session;

import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.wait.Deadline;
import io.weft.jms.client.Client;
import io.weft.jms.engine.Delivery;
import io.weft.jms.engine.Failure;
import io.weft.jms.engine.Inbox;
import jakarta.jms.JMSException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Blocks a receiver until its inbox has a message. Needs the lock. */
final class ReceiveWait {
  /** A timeout that waits only for the node to say what it has. */
  static final long NO_WAIT = -1;

  private final Client client;
  private final Inbox inbox;
  private final BooleanSupplier mayTake;
  private final BooleanSupplier ended;
  private final BooleanSupplier ready = this::isReady;
  private final long grace;

  /**
   * False from when the node misses a deadline in {@link #ask} until it answers the ping that
   * follows. Receives do not wait out the grace period meanwhile.
   */
  private BooleanSupplier overdue = () -> true;

  ReceiveWait(Client client, Inbox inbox, BooleanSupplier mayTake, BooleanSupplier ended) {
    this.client = client;
    this.inbox = inbox;
    this.mayTake = mayTake;
    this.ended = ended;
    grace = client.settings().get(ClientSettings.RECEIVE_GRACE);
  }

  @Nullable Delivery peek() {
    return mayTake.getAsBoolean() && !ended.getAsBoolean() ? inbox.peek() : null;
  }

  private boolean isReady() {
    return peek() != null
        || ended.getAsBoolean()
        || inbox.failure() != null
        || client.engine().failure() != null;
  }

  /**
   * The next message, not yet taken; null if none comes in time or the receiver is closed.
   *
   * @param millis 0 waits for ever
   */
  @Nullable Delivery next(long millis) throws JMSException {
    Delivery delivery = peek();
    if (delivery != null) {
      return delivery;
    }
    Deadline deadline = millis == 0 ? Deadline.NEVER : Deadline.afterMillis(millis);
    while (millis >= 0 && client.await(ready, deadline)) {
      delivery = peek();
      if (delivery != null || hasEnded()) {
        return delivery;
      }
    }
    if (millis < grace && mayTake.getAsBoolean() && overdue.getAsBoolean()) {
      delivery = ask(Deadline.afterMillis(grace - Math.max(0, millis)));
    }
    if (delivery == null && !hasEnded()) {
      inbox.returnPrefetched();
      client.flush();
    }
    return delivery;
  }

  /** The next message that is waiting at the node, if the node answers in time. */
  @Nullable Delivery ask(Deadline deadline) throws JMSException {
    Delivery delivery = peek();
    if (delivery != null || hasEnded()) {
      return delivery;
    }
    BooleanSupplier drained = inbox.drain();
    BooleanSupplier known = () -> isReady() || drained.getAsBoolean();
    if (!client.await(known, deadline)) {
      overdue = client.engine().call(new Request.Ping())::isDone;
    }
    return peek();
  }

  /** True if the receiver is closed; throws if it has failed. */
  boolean hasEnded() throws JMSException {
    if (ended.getAsBoolean()) {
      return true;
    }
    client.engine().checkAlive();
    Failure failure = inbox.failure();
    if (failure != null) {
      throw failure.toException();
    }
    return false;
  }
}

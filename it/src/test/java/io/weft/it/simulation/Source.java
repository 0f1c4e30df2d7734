package io.weft.it.simulation;

import io.weft.client.ClientException;
import io.weft.client.ConsumerChannel;
import io.weft.client.IncomingMessage;
import io.weft.client.SessionChannel;
import io.weft.client.engine.Inbox;
import io.weft.client.engine.Inboxes;
import io.weft.core.message.Address;
import io.weft.core.protocol.ConsumeMode;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.SubscriptionSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A queue or a durable subscription, and the checks on what its consumers get. */
final class Source implements History.Audience {
  final Address address;

  private final Map<Integer, Trail> trails = new LinkedHashMap<>();
  private final Map<Sent.Series, Integer> latest = new HashMap<>();
  private final World world;
  private final History history;
  private final @Nullable SubscriptionSpec subscription;
  private int consumers;
  private boolean exists;

  /** What has become of one message here. */
  private static final class Trail {
    final Sent message;
    final boolean owed;
    boolean seen;
    boolean discarded;
    boolean seenUnflagged;
    @Nullable Inbox acknowledgedBy;
    @Nullable Work holder;

    Trail(Sent message, boolean owed) {
      this.message = message;
      this.owed = owed;
    }

    /**
     * An expired message may be dropped without a trace, and a stranded one lost with its
     * consumer's link.
     */
    boolean mayBeGone() {
      return discarded || message.expires() || message.work().isStranded();
    }
  }

  Source(World world, History history, Address address, @Nullable SubscriptionSpec subscription) {
    this.world = world;
    this.history = history;
    this.address = address;
    this.subscription = subscription;
    exists = subscription == null;
    history.add(this);
  }

  /** Order is promised only while there is one consumer. */
  Source forOneMoreConsumer() {
    consumers++;
    return this;
  }

  boolean needsClientId() {
    return subscription != null && !subscription.shared();
  }

  Request.Locating place() {
    return subscription == null
        ? new Request.Locate(address, false)
        : new Request.LocateSubscription(name(), subscription);
  }

  Inbox open(Inboxes inboxes) throws ClientException {
    return subscription == null
        ? inboxes.consume(address, "", ConsumeMode.AT_LEAST_ONCE)
        : inboxes.join(name(), subscription, ConsumeMode.AT_LEAST_ONCE);
  }

  ConsumerChannel open(SessionChannel session) throws ClientException {
    ConsumerChannel consumer =
        subscription == null ? session.consume(address, "") : session.join(name(), subscription);
    onOpened();
    return consumer;
  }

  private String name() {
    return needsClientId() ? "own" : "shared";
  }

  void onOpened() {
    exists = true;
  }

  @Override
  public void onSent(Sent message) {
    if (message.to().equals(address)) {
      trails.put(message.number(), new Trail(message, exists));
    }
  }

  void onAcknowledged(IncomingMessage delivery, Inbox consumer) {
    Trail trail = arrive(delivery);
    world.check(
        trail.acknowledgedBy != consumer,
        "A consumer got again what it had acknowledged",
        trail.message);
    trail.acknowledgedBy = consumer;
  }

  /**
   * A transaction has taken a message.
   *
   * @param late whether the node has given up the link that it came over, so that another consumer
   *     may have had it since
   */
  Sent onTaken(IncomingMessage delivery, Work transaction, boolean late) {
    Trail trail = arrive(delivery);
    if (late) {
      transaction.onUndone();
    } else {
      if (trail.holder != null) {
        trail.holder.onUndone();
      }
      world.check(
          !trail.discarded || address.isTopic(),
          "A discarded message is still in its queue",
          trail.message);
      trail.holder = transaction;
    }
    return trail.message;
  }

  /** A message has turned up dead or expired. A topic's does not say from which subscription. */
  void onDiscarded(Sent message) {
    Trail trail = trails.get(message.number());
    if (trail != null) {
      trail.discarded = true;
      if (trail.holder != null && !address.isTopic()) {
        trail.holder.onUndone();
      }
    }
  }

  private Trail arrive(IncomingMessage delivery) {
    Sent message = history.identify(delivery, address);
    Trail trail = Objects.requireNonNull(trails.get(message.number()));
    if (delivery.count() == 1) {
      boolean repeated = consumers == 1 ? trail.seen : trail.seenUnflagged;
      world.check(!repeated, "A message arrived twice unflagged", message);
      trail.seenUnflagged = true;
    }
    if (!trail.seen && consumers == 1 && message.delay() == 0) {
      Integer before = latest.put(message.series(), message.number());
      world.check(before == null || before < message.number(), "A message was overtaken", message);
    }
    trail.seen = true;
    return trail;
  }

  @Override
  public Optional<Sent> missing(Predicate<Sent> isKept) {
    return trails.values().stream()
        .filter(trail -> trail.message.persistent() || isKept.test(trail.message))
        .filter(trail -> (trail.owed && trail.message.work().hasHappened()) || trail.seen)
        .filter(trail -> trail.acknowledgedBy == null && !trail.mayBeGone() && !isHeld(trail))
        .map(trail -> trail.message)
        .findFirst();
  }

  private static boolean isHeld(Trail trail) {
    return trail.holder != null && (trail.holder.hasHappened() || trail.holder.isInDoubt());
  }

  /** At the end, a transaction in doubt that has kept a persistent message must have committed. */
  void endDoubts() {
    for (Trail trail : trails.values()) {
      if (trail.message.persistent()
          && !trail.mayBeGone()
          && trail.holder != null
          && trail.holder.isInDoubt()) {
        trail.holder.become(Work.State.DONE);
      }
    }
  }
}

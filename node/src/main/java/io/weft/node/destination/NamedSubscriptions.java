package io.weft.node.destination;

import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.Printable;
import io.weft.node.partition.PlacementKey;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import io.weft.node.queue.QueueContext;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's durable and shared subscriptions, by name. For the node's thread. */
public final class NamedSubscriptions {
  /** How long a subscription that is not durable waits for a connection that was lost. */
  private static final int GRACE_TICKS = 60;

  private final Map<NamedSubscription.Key, NamedSubscription> byKey = new HashMap<>();

  /**
   * For each non-durable subscription, its lost connections and the tick at which each was lost.
   */
  private final Map<NamedSubscription.Key, Map<Long, Long>> absent = new LinkedHashMap<>();

  /** For each durable subscription without a consumer, the first tick that found it so. */
  private final Map<NamedSubscription.Key, Long> awaySince = new HashMap<>();

  private final Map<NamedSubscription.Key, Long> vacateTickets = new HashMap<>();
  private final QueueContext context;
  private final TopicHistories histories;
  private final PlaceCheck placeCheck;
  private long ticks;

  /** Refuses a new subscription that belongs in another partition. */
  interface PlaceCheck {
    void check(NamedSubscription.Key key, Topic topic) throws RefusedException;
  }

  NamedSubscriptions(QueueContext context, TopicHistories histories, PlaceCheck placeCheck) {
    this.placeCheck = placeCheck;
    this.histories = histories;
    this.context = context;
  }

  public static @Nullable MessageSelector compile(String selector) throws RefusedException {
    try {
      return MessageSelector.compile(selector);
    } catch (SelectorException e) {
      throw new RefusedException(ErrorCode.INVALID_SELECTOR, Printable.reason(e));
    }
  }

  /**
   * Compiles an existing subscription's selector, which stays valid even if a new subscription
   * could not have it.
   */
  static @Nullable MessageSelector compileStored(String selector) throws RefusedException {
    try {
      return MessageSelector.compileStored(selector);
    } catch (SelectorException e) {
      throw new RefusedException(ErrorCode.INVALID_SELECTOR, Printable.reason(e));
    }
  }

  int count() {
    return byKey.size();
  }

  public @Nullable NamedSubscription find(ClientIdentity client, String name, boolean durable) {
    return byKey.get(new NamedSubscription.Key(client.clientId(), name, durable));
  }

  @Nullable NamedSubscription find(PlacementKey key) {
    return byKey.get(
        new NamedSubscription.Key(
            key.clientId(), key.name(), key.kind() == PlacementKey.Kind.DURABLE_SUBSCRIPTION));
  }

  /** Whether {@link #join} and the user's rights would let a new subscription be made. */
  public static boolean couldCreate(
      ClientIdentity client, String name, SubscriptionSpec spec, DestinationName topic) {
    try {
      checkSpec(client, name, spec);
      compile(spec.selector());
    } catch (RefusedException e) {
      return false;
    }
    return !spec.durable()
        || topic.parts().stream()
            .allMatch(part -> client.account().allows(Right.CREATE, part.address()));
  }

  private static void checkSpec(ClientIdentity client, String name, SubscriptionSpec spec)
      throws RefusedException {
    Destinations.checkName(name);
    if (!spec.shared() && client.clientId().isEmpty()) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "An unshared durable subscription needs a client id");
    }
    if (spec.durable() && spec.topic().isTemporary()) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION, "A temporary topic cannot have a durable subscription");
    }
    if (spec.noLocal() && client.clientId().isEmpty()) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "A retroactive consumer with noLocal needs a client id");
    }
  }

  /**
   * Returns the ticket for deleting a subscription that exists, and that one with this spec is to
   * replace in another partition. It refuses as {@link #join} would.
   */
  public long offerToVacate(ClientIdentity client, String name, SubscriptionSpec spec)
      throws RefusedException {
    NamedSubscription existing = Objects.requireNonNull(find(client, name, spec.durable()));
    checkOwner(client, existing);
    checkJoinable(existing, spec);
    if (existing.spec().equals(spec)) {
      throw contended(existing.key());
    }
    long ticket = context.scheduler().stamp();
    vacateTickets.put(existing.key(), ticket);
    return ticket;
  }

  /** Deletes a subscription, unless it has been joined since its ticket was given. */
  public void vacate(ClientIdentity client, String name, boolean durable, long ticket)
      throws RefusedException {
    NamedSubscription.Key key = new NamedSubscription.Key(client.clientId(), name, durable);
    if (!vacateTickets.remove(key, ticket)) {
      throw contended(key);
    }
    delete(Objects.requireNonNull(byKey.get(key)));
  }

  private static RefusedException contended(NamedSubscription.Key key) {
    return new RefusedException(ErrorCode.UNAVAILABLE, "Another client is making the " + key);
  }

  /** Whether a subscription has a client id, and whether the client may use one of those. */
  public Reply.ClientIdUse useOfClientId(ClientIdentity client, String clientId) {
    List<NamedSubscription> held =
        byKey.values().stream().filter(each -> each.key().clientId().equals(clientId)).toList();
    return new Reply.ClientIdUse(
        !held.isEmpty(), held.stream().anyMatch(each -> mayUse(client, each)));
  }

  private static boolean mayUse(ClientIdentity client, NamedSubscription subscription) {
    UserAccount account = client.account();
    Predicate<Right> has =
        right ->
            subscription.topic().sources().stream().allMatch(topic -> account.allows(right, topic));
    return subscription.owner().isNobody()
        ? has.test(Right.CONSUME)
        : subscription.owner().is(account.name()) || has.test(Right.MANAGE);
  }

  private static void checkOwner(ClientIdentity client, NamedSubscription subscription)
      throws RefusedException {
    if (!mayUse(client, subscription)) {
      throw client.forbid("may not use the " + subscription.key() + ", which is another user's");
    }
  }

  private NamedSubscription claim(ClientIdentity client, NamedSubscription subscription) {
    subscription.owner().claim(client.account().name());
    subscription.owner().write(context.store(), subscription.queue().records().define());
    return subscription;
  }

  /**
   * Finds or creates the subscription for a new consumer. An existing one with a different spec is
   * replaced if it has no consumers.
   *
   * @param asked has the address of {@code topic}, and in recovery the selector's stored text
   * @param isRetroactive whether a new subscription starts with the topic's history
   */
  public NamedSubscription join(
      ClientIdentity client,
      String name,
      SubscriptionSpec asked,
      Topic topic,
      boolean isRetroactive)
      throws RefusedException {
    MessageSelector restored =
        context.store().isReplaying() ? compileStored(asked.selector()) : null;
    SubscriptionSpec spec = restored == null ? asked : withSelector(asked, restored.text());
    NamedSubscription.Key key = new NamedSubscription.Key(client.clientId(), name, spec.durable());
    checkSpec(client, name, spec);
    awaySince.remove(key);
    vacateTickets.remove(key);
    NamedSubscription existing = byKey.get(key);
    boolean isStored = restored != null || (existing != null && existing.spec().equals(spec));
    MessageSelector selector = isStored ? restored : compile(spec.selector());

    if (existing != null) {
      checkOwner(client, existing);
      checkJoinable(existing, spec);
      if (existing.spec().equals(spec)) {
        absent.computeIfPresent(
            key,
            (same, origins) -> {
              origins.remove(client.id());
              return origins.isEmpty() ? null : origins;
            });
        return claim(client, existing);
      }
    }
    placeCheck.check(key, topic);
    if (existing != null) {
      delete(existing);
    }
    Entry.SubscriptionDefined stored =
        new Entry.SubscriptionDefined(
            key.clientId(),
            name,
            selector == null ? spec : withSelector(spec, selector.storedText()));
    Entry definition =
        topic.isComposite()
            ? new Entry.CompositeSubscriptionDefined(topic.sources(), stored)
            : stored;
    Origin origin =
        new Origin(
            spec.durable() ? Origin.Kind.SUBSCRIPTION : Origin.Kind.SHARED,
            spec.topic(),
            name,
            key.clientId());
    NamedSubscription made =
        new NamedSubscription(
            key,
            spec,
            topic,
            selector,
            new MessageQueue(context, origin, topic.policy(), spec.durable() ? definition : null),
            new Owner());
    byKey.put(key, made);
    topic.fence("it has a durable or shared subscription");
    topic.subscriptions.add(made);
    if (isRetroactive) {
      histories.replayTo(made);
    }
    return claim(client, made);
  }

  private static SubscriptionSpec withSelector(SubscriptionSpec spec, String selector) {
    return new SubscriptionSpec(
        spec.topic(), selector, spec.noLocal(), spec.durable(), spec.shared());
  }

  private static void checkJoinable(NamedSubscription existing, SubscriptionSpec spec)
      throws RefusedException {
    String obstacle = null;
    if (existing.spec().shared() != spec.shared()) {
      obstacle = spec.shared() ? "exists, and is not shared" : "exists, and is shared";
    } else if (existing.queue().isConsumed() && !spec.shared()) {
      obstacle = "already has a consumer";
    } else if (existing.queue().isConsumed() && !existing.spec().equals(spec)) {
      obstacle = "has consumers with another topic or selector";
    }
    if (obstacle != null) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, "The " + existing.key() + " " + obstacle);
    }
  }

  /** A consumer has left; a subscription that is not durable ends with its last one. */
  public void leave(NamedSubscription subscription) {
    if (!subscription.spec().durable()
        && !subscription.queue().isConsumed()
        && !absent.containsKey(subscription.key())) {
      delete(subscription);
    }
  }

  /** A consumer's link is lost. Its subscription goes on for a while, so that it can come back. */
  @SuppressWarnings("ReferenceEquality") // A deleted subscription's name may be in use again.
  public void await(NamedSubscription subscription, long origin) {
    if (!subscription.spec().durable() && byKey.get(subscription.key()) == subscription) {
      absent.computeIfAbsent(subscription.key(), key -> new HashMap<>()).put(origin, ticks);
    }
  }

  /** A connection has closed in good order, and so will not come back. */
  public void stopAwaiting(long origin) {
    stopAwaiting(lost -> lost.getKey() == origin);
  }

  /** Called about once a second. */
  public void tick() {
    ticks++;
    stopAwaiting(lost -> ticks - lost.getValue() > GRACE_TICKS);
    List.copyOf(byKey.values()).forEach(this::expireIfAway);
  }

  /** The time is counted in ticks, so that a clock that is set forward deletes nothing. */
  private void expireIfAway(NamedSubscription subscription) {
    if (!subscription.spec().durable() || subscription.queue().isConsumed()) {
      return;
    }
    long seconds = ticks - awaySince.computeIfAbsent(subscription.key(), key -> ticks);
    if (seconds >= subscription.topic().policy().subscriptionExpiryMillis() / 1000) {
      System.getLogger("io.weft.node")
          .log(
              Level.WARNING,
              "Deleted the durable %s and its %d messages: it had no consumer for %d seconds (subscriptionExpiry)"
                  .formatted(subscription.key(), subscription.queue().flow().depth(), seconds));
      delete(subscription);
    }
  }

  private void stopAwaiting(Predicate<Map.Entry<Long, Long>> isOver) {
    for (NamedSubscription.Key key : List.copyOf(absent.keySet())) {
      Map<Long, Long> origins = Objects.requireNonNull(absent.get(key));
      origins.entrySet().removeIf(isOver);
      if (origins.isEmpty()) {
        absent.remove(key);
        leave(Objects.requireNonNull(byKey.get(key)));
      }
    }
  }

  public void unsubscribe(ClientIdentity client, String name) throws RefusedException {
    NamedSubscription.Key key = new NamedSubscription.Key(client.clientId(), name, true);
    NamedSubscription subscription = byKey.get(key);
    if (subscription == null) {
      throw new RefusedException(ErrorCode.INVALID_DESTINATION, "There is no durable " + key);
    }
    checkOwner(client, subscription);
    if (subscription.queue().isConsumed()) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, "The " + key + " still has a consumer");
    }
    delete(subscription);
  }

  void delete(NamedSubscription subscription) {
    byKey.remove(subscription.key());
    awaySince.remove(subscription.key());
    vacateTickets.remove(subscription.key());
    absent.remove(subscription.key());
    subscription.topic().subscriptions.remove(subscription);
    subscription.queue().delete();
    subscription.owner().release(context.store());
  }
}

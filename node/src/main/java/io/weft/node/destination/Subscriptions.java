package io.weft.node.destination;

import io.weft.core.access.Account;
import io.weft.core.access.Right;
import io.weft.core.control.Problem;
import io.weft.core.control.Redelivery;
import io.weft.core.control.Terms;
import io.weft.core.message.Address;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import io.weft.core.settings.Printable;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.QueueContext;
import io.weft.node.store.Entry;
import io.weft.node.store.Owner;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's durable and shared subscriptions, by name. For the node's thread. */
public final class Subscriptions {
  /** How long a subscription that is not durable waits for a connection that was lost. */
  private static final int GRACE_TICKS = 60;

  private final Map<Subscription.Key, Subscription> byKey = new HashMap<>();

  /** For each such subscription, those connections and the tick at which each was lost. */
  private final Map<Subscription.Key, Map<Long, Long>> absent = new LinkedHashMap<>();

  private final Destinations destinations;
  private final QueueContext context;
  private final Redelivery redelivery;
  private long ticks;

  Subscriptions(Destinations destinations, QueueContext context, Redelivery redelivery) {
    this.redelivery = redelivery;
    this.destinations = destinations;
    this.context = context;
  }

  public static @Nullable MessageSelector compile(String selector) throws Refusal {
    try {
      return MessageSelector.compile(selector);
    } catch (SelectorException e) {
      throw new Refusal(Problem.INVALID_SELECTOR, Printable.reason(e));
    }
  }

  /**
   * A subscription that exists keeps its selector, even one that a new subscription may not have.
   */
  private static @Nullable MessageSelector compileStored(String selector) throws Refusal {
    try {
      return MessageSelector.compileStored(selector);
    } catch (SelectorException e) {
      throw new Refusal(Problem.INVALID_SELECTOR, Printable.reason(e));
    }
  }

  int count() {
    return byKey.size();
  }

  public @Nullable Subscription find(Sender client, String name, boolean durable) {
    return byKey.get(new Subscription.Key(client.clientId(), name, durable));
  }

  /** Refuses a client id that would keep another user from their durable subscriptions. */
  public void checkClientId(Sender client, String clientId) throws Refusal {
    if (!client.account().hasEverywhere(Right.MANAGE)) {
      List<Subscription> held =
          byKey.values().stream().filter(each -> each.key().clientId().equals(clientId)).toList();
      if (!held.isEmpty() && held.stream().noneMatch(each -> mayUse(client, each))) {
        throw client.forbid(
            "may not take the client id "
                + Printable.quote(clientId)
                + ", which another user's subscription has");
      }
    }
  }

  private static boolean mayUse(Sender client, Subscription subscription) {
    Account account = client.account();
    Address topic = subscription.terms().topic();
    return subscription.owner().isNobody()
        ? account.allows(Right.CONSUME, topic)
        : subscription.owner().is(account.name()) || account.allows(Right.MANAGE, topic);
  }

  private static void checkOwner(Sender client, Subscription subscription) throws Refusal {
    if (!mayUse(client, subscription)) {
      throw client.forbid("may not use the " + subscription.key() + ", which is another user's");
    }
  }

  private Subscription claim(Sender client, Subscription subscription) {
    subscription.owner().claim(client.account().name());
    subscription.owner().write(context.store(), subscription.queue().records().define());
    return subscription;
  }

  /** Finds the subscription for a new consumer. One on other terms that is idle is replaced. */
  public Subscription join(Sender client, String name, Terms terms) throws Refusal {
    Subscription.Key key = new Subscription.Key(client.clientId(), name, terms.durable());
    Destinations.checkName(name);
    if (!terms.shared() && client.clientId().isEmpty()) {
      throw new Refusal(
          Problem.ILLEGAL_STATE, "An unshared durable subscription needs a client id");
    }
    if (terms.durable() && terms.topic().isTemporary()) {
      throw new Refusal(
          Problem.INVALID_DESTINATION, "A temporary topic cannot have a durable subscription");
    }
    Subscription existing = byKey.get(key);
    boolean isStored =
        context.store().isReplaying() || (existing != null && existing.terms().equals(terms));
    MessageSelector selector =
        isStored ? compileStored(terms.selector()) : compile(terms.selector());
    Topic topic = destinations.topicToConsume(terms.topic(), client.id());
    if (existing != null) {
      checkOwner(client, existing);
      checkJoinable(existing, terms);
      if (existing.terms().equals(terms)) {
        absent.computeIfPresent(
            key,
            (same, origins) -> {
              origins.remove(client.id());
              return origins.isEmpty() ? null : origins;
            });
        return claim(client, existing);
      }
      delete(existing);
    }
    Entry definition =
        terms.durable() ? new Entry.SubscriptionDefined(key.clientId(), name, terms) : null;
    Subscription made =
        new Subscription(
            key,
            terms,
            topic,
            selector,
            new MessageQueue(context, terms.topic(), redelivery, definition),
            new Owner());
    byKey.put(key, made);
    topic.subscriptions.add(made);
    return claim(client, made);
  }

  private static void checkJoinable(Subscription existing, Terms terms) throws Refusal {
    String obstacle = null;
    if (existing.terms().shared() != terms.shared()) {
      obstacle = terms.shared() ? "exists, and is not shared" : "exists, and is shared";
    } else if (existing.queue().isConsumed() && !terms.shared()) {
      obstacle = "already has a consumer";
    } else if (existing.queue().isConsumed() && !existing.terms().equals(terms)) {
      obstacle = "has consumers with another topic or selector";
    }
    if (obstacle != null) {
      throw new Refusal(Problem.ILLEGAL_STATE, "The " + existing.key() + " " + obstacle);
    }
  }

  /** A consumer has left; a subscription that is not durable ends with its last one. */
  public void leave(Subscription subscription) {
    if (!subscription.terms().durable()
        && !subscription.queue().isConsumed()
        && !absent.containsKey(subscription.key())) {
      delete(subscription);
    }
  }

  /** A consumer's link is lost. Its subscription goes on for a while, so that it can come back. */
  @SuppressWarnings("ReferenceEquality") // A deleted one's name may be another's by now.
  public void await(Subscription subscription, long origin) {
    if (!subscription.terms().durable() && byKey.get(subscription.key()) == subscription) {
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
  }

  private void stopAwaiting(Predicate<Map.Entry<Long, Long>> isOver) {
    for (Subscription.Key key : List.copyOf(absent.keySet())) {
      Map<Long, Long> origins = Objects.requireNonNull(absent.get(key));
      origins.entrySet().removeIf(isOver);
      if (origins.isEmpty()) {
        absent.remove(key);
        leave(Objects.requireNonNull(byKey.get(key)));
      }
    }
  }

  public void unsubscribe(Sender client, String name) throws Refusal {
    Subscription.Key key = new Subscription.Key(client.clientId(), name, true);
    Subscription subscription = byKey.get(key);
    if (subscription == null) {
      throw new Refusal(Problem.INVALID_DESTINATION, "There is no durable " + key);
    }
    checkOwner(client, subscription);
    if (subscription.queue().isConsumed()) {
      throw new Refusal(Problem.ILLEGAL_STATE, "The " + key + " still has a consumer");
    }
    delete(subscription);
  }

  void delete(Subscription subscription) {
    byKey.remove(subscription.key());
    absent.remove(subscription.key());
    subscription.topic().subscriptions.remove(subscription);
    subscription.queue().delete();
    subscription.owner().release(context.store());
  }
}

package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.PropertyNames;
import io.weft.core.message.Wildcard;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.RedeliveryPolicy;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.settings.TopicRule;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Paging;
import io.weft.node.queue.QueueContext;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import io.weft.node.topic.TopicLogs;
import io.weft.node.turn.Scheduler;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A node's destinations. They are made on first use, and forgotten once they are empty and unused.
 * For the node's thread.
 */
public final class Destinations {
  private static final int MATCHES_FOR_ONE = 256;

  private final Map<Address, Destination> byAddress = new LinkedHashMap<>();
  private final Map<Topic, Wildcard> wildcards = new LinkedHashMap<>();
  private final List<Wildcard> lastValueQueues;
  private final List<TopicRule> topicRules;
  private final DeadLetters deadLetters;
  private final RedeliveryPolicy redelivery;
  private final QueueContext context;
  private final TopicLogs logs;
  private final NamedSubscriptions subscriptions;
  private long matches;

  public Destinations(
      Scheduler scheduler,
      MessageHeap heap,
      Store store,
      Paging paging,
      Router router,
      Settings settings) {
    deadLetters = new DeadLetters(this, router, scheduler, heap, store);
    context = new QueueContext(scheduler, heap, store, paging, deadLetters);
    redelivery = RedeliveryPolicy.of(settings);
    logs = new TopicLogs(scheduler, heap.account(), settings, heap.limit() / 4);
    subscriptions = new NamedSubscriptions(this, context, redelivery);
    topicRules = settings.get(NodeSettings.TOPIC_POLICIES);
    lastValueQueues =
        Printable.items(settings.get(NodeSettings.LAST_VALUE_QUEUES)).stream()
            .map(Wildcard::new)
            .toList();
  }

  public NamedSubscriptions subscriptions() {
    return subscriptions;
  }

  public DeadLetters deadLetters() {
    return deadLetters;
  }

  /** See {@link QueueContext#withdrawExposures}. */
  public void withdrawExposures() {
    context.withdrawExposures();
  }

  /** Finds a destination, or makes it unless it is temporary. */
  public Destination find(Address address) throws RefusedException {
    checkName(address.name());
    if (address.kind() == Address.Kind.QUEUE) {
      return queue(address.name());
    }
    Destination found = byAddress.get(address);
    if (found == null && address.isTemporary()) {
      throw deleted(address);
    }
    return found == null ? create(address) : found;
  }

  static void checkName(String name) throws RefusedException {
    if (name.isEmpty() || name.length() > Address.LONGEST_NAME) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION,
          "A name must have 1 to " + Address.LONGEST_NAME + " characters");
    }
  }

  public boolean exists(Address address) {
    return byAddress.containsKey(address);
  }

  /**
   * How many destinations and named subscriptions there are. Every {@link #MATCHES_FOR_ONE} matches
   * between a wildcard and a topic count as one more, since their heap could otherwise grow with
   * the square of the number of topics.
   */
  public int count() {
    return byAddress.size() + subscriptions.count() + (int) (matches / MATCHES_FOR_ONE);
  }

  /** The destination that an address stands for, whatever options follow a queue's name. */
  public static Address withoutOptions(Address address) {
    return address.kind() == Address.Kind.QUEUE
        ? new Address(Address.Kind.QUEUE, QueueName.parse(address.name()).name())
        : address;
  }

  /** Whether the options in this address would turn its queue into a last-value queue. */
  public boolean wouldChange(Address address) {
    return address.kind() == Address.Kind.QUEUE
        && !QueueName.parse(address.name()).lastValueKey().isEmpty()
        && !(byAddress.get(withoutOptions(address)) instanceof QueueDestination known
            && known.queue().keepsLastValues());
  }

  public static RefusedException deleted(Address address) {
    return new RefusedException(
        ErrorCode.INVALID_DESTINATION, "The " + address + " has been deleted");
  }

  QueueDestination queue(String text) {
    QueueName name = QueueName.parse(text);
    Address address = new Address(Address.Kind.QUEUE, name.name());
    Destination found = byAddress.get(address);
    QueueDestination queue = (QueueDestination) (found == null ? create(address) : found);
    if (!name.lastValueKey().isEmpty()) {
      queue.queue().keepLastValues(name.lastValueKey());
    } else if (lastValueQueues.stream().anyMatch(pattern -> pattern.matches(name.name()))) {
      queue.queue().keepLastValues(PropertyNames.LAST_VALUE);
    }
    return queue;
  }

  private Destination create(Address address) {
    Destination made;
    if (address.isTopic()) {
      made = createTopic(address);
    } else {
      Entry definition = address.isTemporary() ? null : new Entry.QueueDefined(address);
      made =
          new QueueDestination(
              address,
              new MessageQueue(
                  context,
                  address,
                  address.equals(DeadLetters.DLQ) ? redelivery.withoutLimit() : redelivery,
                  definition));
    }
    byAddress.put(address, made);
    return made;
  }

  private Topic createTopic(Address address) {
    TopicRule.Policy policy =
        topicRules.stream()
            .filter(rule -> new Wildcard(rule.pattern()).covers(address.name()))
            .map(TopicRule::policy)
            .findFirst()
            .orElse(TopicRule.Policy.SPILL);
    Topic made = new Topic(address, context, logs, policy);
    if (address.isTemporary()) {
      return made;
    }
    wildcards.forEach(
        (topic, wildcard) -> {
          if (wildcard.matches(address.name())) {
            match(made, topic);
          }
        });
    if (Wildcard.isPattern(address.name())) {
      Wildcard wildcard = new Wildcard(address.name());
      wildcards.put(made, wildcard);
      topics()
          .filter(
              topic -> !topic.address().isTemporary() && wildcard.matches(topic.address().name()))
          .forEach(topic -> match(topic, made));
    }
    return made;
  }

  private void match(Topic topic, Topic wildcard) {
    topic.audience.add(wildcard);
    matches++;
  }

  private Stream<Topic> topics() {
    return byAddress.values().stream().filter(Topic.class::isInstance).map(Topic.class::cast);
  }

  public Collection<Destination> all() {
    return Collections.unmodifiableCollection(byAddress.values());
  }

  public QueueDestination queueToConsume(Address address, long origin) throws RefusedException {
    if (toConsume(address, origin) instanceof QueueDestination queue) {
      return queue;
    }
    throw new RefusedException(ErrorCode.INVALID_DESTINATION, "The " + address + " is not a queue");
  }

  public Topic topicToConsume(Address address, long origin) throws RefusedException {
    if (toConsume(address, origin) instanceof Topic topic) {
      return topic;
    }
    throw new RefusedException(ErrorCode.INVALID_DESTINATION, "The " + address + " is not a topic");
  }

  private Destination toConsume(Address address, long origin) throws RefusedException {
    Destination found = find(address);
    if (address.isTemporary() && found.owner != origin) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION, "The " + address + " belongs to another connection");
    }
    return found;
  }

  public Destination createTemporary(Address address, long origin) throws RefusedException {
    checkName(address.name());
    if (!address.isTemporary() || byAddress.containsKey(address)) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION, "The " + address + " cannot be made");
    }
    Destination made = create(address);
    made.owner = origin;
    return made;
  }

  public void deleteTemporary(Destination temporary) throws RefusedException {
    if (temporary.isConsumed()) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE, "The " + temporary.address() + " still has a consumer");
    }
    discard(temporary);
  }

  /** Deletes a temporary destination whose connection has ended. */
  public void discard(Destination temporary) {
    byAddress.remove(temporary.address());
    temporary.delete();
  }

  /** Housekeeping, about once a second. */
  public void sweep() {
    for (Destination each : List.copyOf(byAddress.values())) {
      each.sweep();
      if (each.isUnused()) {
        byAddress.remove(each.address());
        each.delete();
        if (each instanceof Topic topic && wildcards.remove(topic) != null) {
          topics().forEach(other -> other.audience.remove(topic));
        }
      }
    }
    matches = matches == 0 ? 0 : topics().mapToLong(topic -> topic.audience.size() - 1).sum();
  }

  /** Frees the rings, once every connection has ended. */
  public void closeLogs() {
    topics().forEach(Topic::closeLog);
  }

  /** Frees the topics' spill files, once the host has no jobs left. */
  public void close() {
    logs.close();
  }

  /** Whether no destination holds anything. */
  public boolean isBlank() {
    return byAddress.values().stream().allMatch(Destination::holdsNothing);
  }
}

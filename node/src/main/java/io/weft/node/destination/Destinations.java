package io.weft.node.destination;

import io.weft.core.access.UserAccount;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.placement.Placements;
import io.weft.node.policy.Policies;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import io.weft.node.queue.Paging;
import io.weft.node.queue.QueueContext;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import io.weft.node.topic.TopicLogs;
import io.weft.node.turn.Scheduler;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's destinations. They are made on first use, and forgotten once they are empty and unused.
 * For the node's thread.
 */
public final class Destinations {
  private static final int MATCHES_FOR_ONE = 256;

  private final Map<Address, Destination> byAddress = new LinkedHashMap<>();
  private final TopicMatches matches = new TopicMatches(this::topics);

  /** The consumers that want to hear of each new queue. */
  final Set<ConsumedQueues> awaitingQueues = new LinkedHashSet<>();

  private final Router router;
  private final DeadLetters deadLetters;
  private final ScheduledMessages scheduled;
  private final TopicHistories histories;
  private final QueueContext context;
  private final TopicLogs logs;
  private final NamedSubscriptions subscriptions;
  private final NameResolver names;
  private final Homes homes;

  private Policies policies;
  private int temporaries;

  /**
   * Whether new destinations get their forwards and topics at once. They do not while the journal
   * is replayed or new policies are applied.
   */
  private boolean appliesPolicyOnCreation;

  /**
   * Makes an empty table. Call {@link #finishRecovery} before any client is served.
   *
   * @param hasEarlierReplica whether a replica of the group cannot read all of the journal's
   *     entries
   */
  public Destinations(
      Scheduler scheduler,
      MessageHeap heap,
      Store store,
      Paging paging,
      Router router,
      Settings settings,
      Policies policies,
      Placements placements,
      BooleanSupplier hasEarlierReplica) {
    this.router = router;
    this.policies = policies;
    names = new NameResolver(this, hasEarlierReplica);
    deadLetters = new DeadLetters(this, router, scheduler, heap, store);
    scheduled = new ScheduledMessages(this, router, scheduler, heap, store);
    router.setScheduled(scheduled);
    context = new QueueContext(scheduler, heap, store, paging, scheduled.before(deadLetters));
    logs = new TopicLogs(scheduler, heap.account(), settings, heap.limit() / 4);
    histories = new TopicHistories(heap, scheduler);
    homes = new Homes(this, placements, context, settings.get(LimitSettings.MAX_DESTINATIONS));
    router.setStoresOf(homes::storesOf);
    subscriptions = new NamedSubscriptions(context, histories, homes::checkHere);
  }

  public Homes homes() {
    return homes;
  }

  /** The identity under which this partition acts for a user whom another has let in. */
  public ClientIdentity identityOf(String user) throws RefusedException {
    UserAccount account = router.admission().accountOf(user);
    if (account == null) {
      throw new RefusedException(ErrorCode.FORBIDDEN, "There is no user " + Printable.quote(user));
    }
    return ClientIdentity.of(0, account);
  }

  public NameResolver names() {
    return names;
  }

  MemoryAccount memory() {
    return context.heap().account();
  }

  public Policies policies() {
    return policies;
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

  /** Marks the stored names that have syntax as literal, and puts the policies in force. */
  public void finishRecovery() {
    for (Destination each : byAddress.values()) {
      boolean isRead =
          each instanceof QueueDestination queue
              ? queue.ownTopic != null
              : ((Topic) each).isComposite();
      each.isLiteral = !isRead && DestinationName.hasSyntax(each.address());
      if (each.isLiteral) {
        if (each instanceof QueueDestination queue) {
          queue.queue().records().define();
        }
        System.getLogger("io.weft.node")
            .log(
                Level.WARNING,
                "An earlier release stored the %s under a name in which Weft now reads syntax. The name is taken as it is written until you remove %s with weft delete."
                    .formatted(
                        each.address(),
                        each.address().isTopic() ? "its durable subscriptions" : "the queue"));
      }
    }
    homes.notePartitions();
    setPolicies(policies);
  }

  /** Applies policies to every destination, and makes those that they declare. */
  public void setPolicies(Policies newPolicies) {
    policies = newPolicies;
    appliesPolicyOnCreation = false;
    for (Address address : policies.declared()) {
      if (!exists(address) && homes.isHere(address)) {
        create(DestinationName.of(address).parts().get(0));
      }
    }
    appliesPolicyOnCreation = true;
    homes.transits().beginPolicies();
    List.copyOf(byAddress.values()).forEach(this::applyPolicy);
    homes.transits().all().forEach(this::applyPolicy);
    for (Address address : policies.declared()) {
      Address topic = policies.topicOf(address);
      Transit transit = topic == null ? null : homes.transitForPolicy(address);
      if (topic != null && transit != null) {
        transit.collectFrom((Topic) findOrCreate(topic));
        if (existing(address) instanceof QueueDestination queue) {
          queue.collectFrom(null);
        }
      }
    }
    router.admission().setHasQuotas(policies.hasQuotas());
  }

  /** Gives a new transit queue its forwards, unless all policies are about to be applied. */
  void onMade(Transit transit) {
    if (appliesPolicyOnCreation) {
      applyPolicy(transit);
    }
  }

  private void applyPolicy(Destination destination) {
    Address address = destination.address();
    destination.isDeclared = policies.declared().contains(address);
    destination.setPolicy(
        policies.of(destination instanceof Topic topic ? topic.sources().get(0) : address),
        homes::forwardTarget);
    if (destination instanceof QueueDestination queue && !(destination instanceof Transit)) {
      Address topic =
          queue.ownTopic == null && !queue.isLiteral ? policies.topicOf(address) : queue.ownTopic;
      queue.collectFrom(topic == null ? null : (Topic) findOrCreate(topic));
    }
  }

  /**
   * Finds the destination of this very name, or makes it unless it is temporary. See {@link
   * NameResolver} for a client's names.
   */
  public Destination find(Address address) throws RefusedException {
    checkName(address.name());
    if (address.isTemporary() && !exists(address)) {
      throw deleted(address);
    }
    return findOrCreate(address);
  }

  Destination findOrCreate(Address address) {
    Destination found = byAddress.get(address);
    return found == null ? create(new DestinationName.Part(address, null, false)) : found;
  }

  @Nullable Destination existing(Address address) {
    return byAddress.get(address);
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
    return byAddress.size()
        + subscriptions.count()
        + homes.transits().count()
        + (int) (matches.count() / MATCHES_FOR_ONE);
  }

  int countTemporaries() {
    return temporaries;
  }

  public static RefusedException deleted(Address address) {
    return new RefusedException(
        ErrorCode.INVALID_DESTINATION, "The " + address + " has been deleted");
  }

  /** Finds or makes one of the node's own queues, whose name is plain. */
  QueueDestination queue(Address address) {
    return (QueueDestination) findOrCreate(address);
  }

  /** Makes a destination that does not exist. */
  Destination create(DestinationName.Part part) {
    Address address = part.address();
    if (address.isTopic()) {
      return createTopic(address, List.of(address));
    }
    Entry definition = address.isTemporary() ? null : new Entry.QueueDefined(address);
    MessageQueue queue =
        new MessageQueue(
            context, new Origin(Origin.Kind.QUEUE, address), policies.of(address), definition);
    QueueDestination made = new QueueDestination(queue, part.topic());
    if (part.topic() != null) {
      made.setAttributes(false, null);
    }
    register(made);
    awaitingQueues.forEach(consumer -> consumer.offer(made));
    return made;
  }

  /** Applies a stored queue's attributes. */
  public void restore(Address address, Entry.QueueAttributes stored, long entry)
      throws RefusedException {
    QueueDestination queue = queue(address);
    queue.ownTopic =
        stored.topic().isEmpty() ? null : new Address(Address.Kind.TOPIC, stored.topic());
    queue.setAttributes(stored.exclusive(), NamedSubscriptions.compileStored(stored.filter()));
    queue.queue().records().restoreAttributes(entry);
  }

  /** Finds or makes the topic through which subscribers hear several others. */
  public Topic composite(Address address, List<Address> parts) {
    return byAddress.get(address) instanceof Topic known ? known : createTopic(address, parts);
  }

  private Topic createTopic(Address address, List<Address> sources) {
    Topic made = new Topic(address, sources, policies.of(sources.get(0)), context, logs, histories);
    matches.add(made);
    register(made);
    return made;
  }

  private void register(Destination made) {
    byAddress.put(made.address(), made);
    temporaries += made.address().isTemporary() ? 1 : 0;
    if (appliesPolicyOnCreation) {
      applyPolicy(made);
    }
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
    Destination made = findOrCreate(address);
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

  /** Deletes a destination, such as a temporary one whose connection has ended. */
  public void discard(Destination destination) {
    if (byAddress.remove(destination.address()) != null && destination.address().isTemporary()) {
      temporaries--;
    }
    destination.delete();
    if (destination instanceof Topic topic) {
      matches.remove(topic);
    }
  }

  /** Housekeeping, about once a second. */
  public void sweep() {
    for (Destination each : List.copyOf(byAddress.values())) {
      each.sweep();
      if (each.isUnused() && !each.isKept()) {
        discard(each);
      }
    }
    matches.recount();
    scheduled.tick();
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
    return byAddress.values().stream().allMatch(Destination::holdsNothing)
        && homes.transits().all().stream().allMatch(Destination::holdsNothing);
  }

  /** Adds the statistics of what lives here, and of what waits to be shipped. */
  public void describe(List<NodeSnapshot.Backlog> rows) {
    for (Destination each : byAddress.values()) {
      if (homes.isHere(each.address())
          || (each instanceof Topic topic && !topic.patterns().isEmpty())) {
        each.describe(rows);
      }
    }
    homes.transits().all().forEach(each -> each.describe(rows));
  }
}

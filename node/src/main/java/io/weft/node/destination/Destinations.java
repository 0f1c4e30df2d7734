package io.weft.node.destination;

import io.weft.core.access.UserAccount;
import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.TransitTarget;
import io.weft.node.placement.Placements;
import io.weft.node.policy.Policies;
import io.weft.node.policy.PolicySettings;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import io.weft.node.queue.Paging;
import io.weft.node.queue.QueueContext;
import io.weft.node.store.Entry;
import io.weft.node.store.Store;
import io.weft.node.topic.TopicLogs;
import io.weft.node.turn.DeferredTask;
import io.weft.node.turn.Scheduler;
import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
  private final Placements placements;
  private final Transits transits;
  private final DeferredTask reapplyPolicies = new DeferredTask(() -> setPolicies(policies()));

  /** The queues that consumers read without making them, which must stay in this partition. */
  final Map<Address, Integer> awaited = new HashMap<>();

  private Policies policies;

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
    this.placements = placements;
    this.router = router;
    this.policies = policies;
    names = new NameResolver(this, hasEarlierReplica);
    deadLetters = new DeadLetters(this, router, scheduler, heap, store);
    scheduled = new ScheduledMessages(this, router, scheduler, heap, store);
    router.setScheduled(scheduled);
    context = new QueueContext(scheduler, heap, store, paging, scheduled.before(deadLetters));
    logs = new TopicLogs(scheduler, heap.account(), settings, heap.limit() / 4);
    histories = new TopicHistories(heap, scheduler);
    subscriptions = new NamedSubscriptions(context, histories, this::checkHere);
    transits = new Transits(context);
    placements.onAdopted(this::onAdopted);
  }

  public Placements placements() {
    return placements;
  }

  public Transits transits() {
    return transits;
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
    notePartitions();
    setPolicies(policies);
  }

  /** Records that all that exists lives here, if the node has just got further partitions. */
  public void notePartitions() {
    if (placements.isDueForPartitioning()) {
      Map<PlacementKey, List<String>> existing = new LinkedHashMap<>();
      for (Destination each : byAddress.values()) {
        if (each instanceof QueueDestination queue && hasPlace(each.address())) {
          boolean hearsPattern =
              queue.ownTopic != null && Wildcard.isPattern(queue.ownTopic.name());
          existing.put(
              PlacementKey.of(each.address()),
              hearsPattern ? List.of(Objects.requireNonNull(queue.ownTopic).name()) : List.of());
        } else if (each instanceof Topic topic) {
          if (hasPlace(each.address()) && topic.patterns().isEmpty()) {
            existing.put(PlacementKey.of(each.address()), List.of());
          }
          topic.subscriptions.forEach(one -> existing.put(one.key().placement(), topic.patterns()));
        }
      }
      placements.beginPartitioning(existing);
    }
  }

  /**
   * A temporary destination is always in the first partition, and each has a queue of schedules.
   */
  private static boolean hasPlace(Address address) {
    return !address.isTemporary() && !address.equals(Policies.SCHEDULED);
  }

  /**
   * Whether a queue or a topic lives in this partition. A wildcard does so only if it is the one.
   */
  public boolean isHere(Address address) {
    return !placements.isPartitioned()
        || !hasPlace(address)
        || placements.has(PlacementKey.of(address))
        || names.isLiteral(address);
  }

  /**
   * Like {@link #isHere}, for a destination that is about to be used. The first partition takes one
   * that has no place yet, unless its policy or its source gives it another.
   */
  boolean take(DestinationName.Part part) {
    Address address = part.address();
    Address source = part.source();
    return isHere(address)
        || (placements.isFirst()
            && !policies.declared().contains(address)
            && policies.of(address).partition() <= Partitions.FIRST
            && (source == null || (!Wildcard.isPattern(source.name()) && take(source)))
            && placements.takeIfNew(PlacementKey.of(address)));
  }

  boolean take(Address address) {
    return take(new DestinationName.Part(address, null, false));
  }

  static RefusedException elsewhere(Object what) {
    return new RefusedException(
        ErrorCode.ELSEWHERE,
        "The "
            + what
            + " lives in another partition. A client of an earlier release reaches only the first");
  }

  /** Refuses to make a subscription unless both it and its topic live here. */
  private void checkHere(NamedSubscription.Key key, Topic topic) throws RefusedException {
    if (placements.isPartitioned() && !context.store().isReplaying()) {
      boolean isOneTopic = topic.patterns().isEmpty() || topic.isLiteral;
      if (isOneTopic && !take(topic.address())) {
        throw elsewhere(topic.address());
      }
      if (!placements.has(key.placement())
          && !(isOneTopic && placements.takeIfNew(key.placement()))) {
        throw elsewhere(key);
      }
    }
  }

  private void onAdopted(PlacementKey key) {
    if (!key.isSubscription() && policies.declared().contains(key.address())) {
      context.scheduler().soon(reapplyPolicies);
    }
  }

  /** Gives up the places of what no longer exists. Call it about once a second. */
  public void tendPlacements() {
    transits.sweep(this::isHere, () -> context.scheduler().soon(reapplyPolicies));
    placements.tick(this::useOf);
  }

  private Placements.Use useOf(PlacementKey key) {
    if (!key.isSubscription()) {
      return exists(key.address()) || awaited.containsKey(key.address())
          ? Placements.Use.SOMETHING
          : Placements.Use.NOTHING;
    }
    NamedSubscription subscription = subscriptions.find(key);
    if (subscription == null) {
      return Placements.Use.NOTHING;
    }
    return subscription.topic().patterns().isEmpty()
        ? Placements.Use.SOMETHING
        : Placements.Use.LISTENER;
  }

  /** Finds or makes a transit queue. */
  public Transit transit(TransitTarget target) {
    Transit transit = transits.existing(target);
    if (transit == null) {
      transit = transits.create(target, policies.of(target.address()));
      if (appliesPolicyOnCreation) {
        applyPolicy(transit);
      }
    }
    return transit;
  }

  /**
   * The transit queue through which messages must reach a destination, or null if they can go
   * straight there. One that holds messages is not passed, even if the destination lives here.
   */
  @Nullable Transit transitTo(TransitTarget.Way way, DestinationName.Part part) {
    if (!placements.isPartitioned()) {
      return null;
    }
    TransitTarget target = new TransitTarget(way, part.address());
    Transit known = transits.existing(target);
    return take(part) && (known == null || known.holdsNothing()) ? null : transit(target);
  }

  /**
   * Finds or makes the queue that dead letters or an operator's moves go to, or its transit queue.
   */
  QueueDestination queueToMoveTo(Address address) {
    Transit transit =
        transitTo(TransitTarget.Way.MOVE_TO_QUEUE, new DestinationName.Part(address, null, false));
    return transit == null ? queue(address) : transit;
  }

  /** Finds or makes what a prepared transaction had sent to, or its transit queue. */
  public Destination findToSend(Address address) throws RefusedException {
    Transit transit =
        transitTo(TransitTarget.Way.SEND, new DestinationName.Part(address, null, false));
    return transit == null ? find(address) : transit;
  }

  /** What a policy's forward leads to. */
  private Destination forwardTarget(Address address) {
    Transit transit = transitForPolicy(address);
    return transit == null ? findOrCreate(address) : transit;
  }

  private @Nullable Transit transitForPolicy(Address address) {
    TransitTarget target = new TransitTarget(TransitTarget.Way.SEND, address);
    Transit known = transits.existing(target);
    if (isHere(address) && (known == null || (!known.isRouted && known.isUnused()))) {
      return null;
    }
    Transit transit = transit(target);
    transit.isInPolicies = true;
    return transit;
  }

  /**
   * Where a shipment's messages enter.
   *
   * @param queue the one queue that they are moved to, or null if they enter as sends do
   */
  public record Entrance(Destination destination, @Nullable MessageQueue queue) {}

  /** Finds or makes what another partition's transit queue stands for. */
  public Entrance entranceOf(TransitTarget target) throws RefusedException {
    Address address = target.address();
    if (target.key().isSubscription()) {
      NamedSubscription found = subscriptions.find(target.key());
      if (found != null && found.topic().address().equals(address)) {
        return new Entrance(found.topic(), found.queue());
      }
      // It has been deleted, so its dead letters go back.
      Address letters = policies.of(address).deadLetters().of(address);
      QueueDestination back =
          queueToMoveTo(
              Objects.requireNonNullElse(
                  letters,
                  new Address(Address.Kind.QUEUE, PolicySettings.DEAD_LETTER_QUEUE.defaultText())));
      return new Entrance(back, back.queue());
    }
    if (!isHere(address)) {
      throw elsewhere(address);
    }
    Destination found = existing(address);
    Destination destination =
        found == null ? create(DestinationName.of(address).parts().get(0)) : found;
    return new Entrance(
        destination,
        target.way() != TransitTarget.Way.SEND && destination instanceof QueueDestination queue
            ? queue.queue()
            : null);
  }

  /** Applies policies to every destination, and makes those that they declare. */
  public void setPolicies(Policies newPolicies) {
    policies = newPolicies;
    appliesPolicyOnCreation = false;
    for (Address address : policies.declared()) {
      if (!exists(address) && isHere(address)) {
        create(DestinationName.of(address).parts().get(0));
      }
    }
    appliesPolicyOnCreation = true;
    transits.beginPolicies();
    List.copyOf(byAddress.values()).forEach(this::applyPolicy);
    transits.all().forEach(this::applyPolicy);
    for (Address address : policies.declared()) {
      Address topic = policies.topicOf(address);
      Transit transit = topic == null ? null : transitForPolicy(address);
      if (topic != null && transit != null) {
        transit.collectFrom((Topic) findOrCreate(topic));
        if (existing(address) instanceof QueueDestination queue) {
          queue.collectFrom(null);
        }
      }
    }
    router.admission().setHasQuotas(policies.hasQuotas());
  }

  private void applyPolicy(Destination destination) {
    Address address = destination.address();
    destination.isDeclared = policies.declared().contains(address);
    destination.setPolicy(
        policies.of(destination instanceof Topic topic ? topic.sources().get(0) : address),
        this::forwardTarget);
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

  private Destination findOrCreate(Address address) {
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
        + transits.count()
        + (int) (matches.count() / MATCHES_FOR_ONE);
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
    byAddress.remove(destination.address());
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
        && transits.all().stream().allMatch(Destination::holdsNothing);
  }

  /** Adds the statistics of what lives here, and of what waits to be shipped. */
  public void describe(List<NodeSnapshot.Backlog> rows) {
    for (Destination each : byAddress.values()) {
      if (isHere(each.address()) || (each instanceof Topic topic && !topic.patterns().isEmpty())) {
        each.describe(rows);
      }
    }
    transits.all().forEach(each -> each.describe(rows));
  }
}

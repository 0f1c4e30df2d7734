package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ErrorCode;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.TransitTarget;
import io.weft.node.placement.Placements;
import io.weft.node.policy.Policies;
import io.weft.node.policy.PolicySettings;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.QueueContext;
import io.weft.node.turn.DeferredTask;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of a partition's destinations and subscriptions live there, and gives a {@link
 * Transit} in place of each that does not. With one partition, all do. For the node's thread.
 */
public final class Homes {
  /** The queues that consumers read without making them, which must stay in this partition. */
  final Map<Address, Integer> awaited = new HashMap<>();

  private final Destinations destinations;
  private final Placements placements;
  private final QueueContext context;
  private final Transits transits;
  private final DeferredTask reapplyPolicies;

  /** The setting {@code maxDestinations}. Its default, 0, follows each partition's own heap. */
  private final long mostInAll;

  Homes(Destinations destinations, Placements placements, QueueContext context, long mostInAll) {
    this.mostInAll = mostInAll;
    this.destinations = destinations;
    this.placements = placements;
    this.context = context;
    transits = new Transits(context);
    reapplyPolicies = new DeferredTask(() -> destinations.setPolicies(destinations.policies()));
    placements.onAdopted(this::onAdopted);
  }

  public Placements placements() {
    return placements;
  }

  public Transits transits() {
    return transits;
  }

  /** Records that all that exists lives here, if the node has just got further partitions. */
  public void notePartitions() {
    if (placements.isDueForPartitioning()) {
      Map<PlacementKey, List<String>> existing = new LinkedHashMap<>();
      for (Destination each : destinations.all()) {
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
      awaited.keySet().forEach(each -> existing.putIfAbsent(PlacementKey.of(each), List.of()));
      placements.beginPartitioning(existing);
    }
  }

  /**
   * Whether the table places a destination. Temporary ones are always in the first partition, and
   * every partition has its own queue of repeating messages.
   */
  private static boolean hasPlace(Address address) {
    return !address.isTemporary() && !address.equals(Policies.SCHEDULED);
  }

  /**
   * Whether a queue or a topic lives in this partition. With several partitions, a wildcard or a
   * composite lives in none.
   */
  public boolean isHere(Address address) {
    return !placements.isPartitioned()
        || !hasPlace(address)
        || placements.has(PlacementKey.of(address))
        || destinations.names().isLiteral(address);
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
            && !destinations.policies().declared().contains(address)
            && destinations.policies().of(address).partition() <= Partitions.FIRST
            && (source == null || (!Wildcard.isPattern(source.name()) && take(source)))
            && placements.takeIfNew(PlacementKey.of(address)));
  }

  boolean take(Address address) {
    return take(new DestinationName.Part(address, null, false));
  }

  /**
   * Like {@link #checkRoomInAll}, for what would get a place if a name were used, and for these
   * further keys. The destinations that the node itself needs are never refused.
   */
  public void checkRoomToPlace(
      DestinationName name, boolean isForSending, List<PlacementKey> further)
      throws RefusedException {
    if (isCountingAll()) {
      Policies policies = destinations.policies();
      Stream<PlacementKey> named =
          name.parts().stream()
              .filter(part -> !part.isWildcard())
              .filter(part -> isForSending || !name.isComposite() || !part.address().isTopic())
              .flatMap(
                  part -> Stream.concat(Stream.of(part.address()), Stream.ofNullable(part.topic())))
              .filter(each -> hasPlace(each) && !Wildcard.isPattern(each.name()))
              .filter(each -> !policies.declared().contains(each) && !policies.isLetterQueue(each))
              .map(PlacementKey::of);
      checkRoomInAll(
          Stream.concat(named, further.stream())
              .distinct()
              .filter(key -> placements.table().rowsOf(key).isEmpty())
              .count());
    }
  }

  /** In the first of several partitions, refuses what would pass {@code maxDestinations} in all. */
  public void checkRoomInAll(long more) throws RefusedException {
    if (more > 0 && isCountingAll() && countInAll() + more > mostInAll) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The node takes at most "
              + mostInAll
              + " destinations and subscriptions (maxDestinations)");
    }
  }

  /** Whether the places of what no longer exists may soon keep something from being made. */
  public boolean isCrowded() {
    return isCountingAll() && 2 * countInAll() >= mostInAll;
  }

  private boolean isCountingAll() {
    return mostInAll > 0 && placements.isFirst() && placements.isPartitioned();
  }

  private long countInAll() {
    return (long) placements.table().size() + destinations.countTemporaries();
  }

  static RefusedException elsewhere(Object what) {
    return new RefusedException(
        ErrorCode.ELSEWHERE,
        "The "
            + what
            + " lives in another partition. A client of an earlier release reaches only the first");
  }

  /** Refuses to make a subscription unless both it and its topic live here. */
  void checkHere(NamedSubscription.Key key, Topic topic) throws RefusedException {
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
    if (!key.isSubscription() && destinations.policies().declared().contains(key.address())) {
      context.scheduler().soon(reapplyPolicies);
    }
  }

  /** Gives up the places of what no longer exists. Call it about once a second. */
  public void tick() {
    transits.sweep(this::isHere, () -> context.scheduler().soon(reapplyPolicies));
    placements.tick(this::useOf);
  }

  private Placements.Use useOf(PlacementKey key) {
    if (!key.isSubscription()) {
      return destinations.exists(key.address()) || awaited.containsKey(key.address())
          ? Placements.Use.SOMETHING
          : Placements.Use.NOTHING;
    }
    NamedSubscription subscription = destinations.subscriptions().find(key);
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
      transit = transits.create(target, destinations.policies().of(target.address()));
      destinations.onMade(transit);
    }
    return transit;
  }

  /**
   * The transit queue through which messages must reach a destination, or null if they can go
   * straight there. A transit queue that holds messages is used even if the destination lives here,
   * so that none is overtaken.
   */
  @Nullable Transit transitTo(TransitTarget.Way way, DestinationName.Part part) {
    if (!placements.isPartitioned()) {
      return null;
    }
    TransitTarget target = new TransitTarget(way, part.address());
    Transit known = transits.existing(target);
    return take(part) && (known == null || known.holdsNothing()) ? null : transit(target);
  }

  /** Whether a send to one of these destinations may enter a transit queue. */
  public boolean leadsToTransit(List<Address> sentTo) {
    return transitsFrom(sentTo).findAny().isPresent();
  }

  /** Whether no send to these destinations is in a transit queue, or can still enter one. */
  public boolean hasShipped(List<Address> sentTo) {
    return transitsFrom(sentTo).allMatch(Transit::isUnused);
  }

  private Stream<Transit> transitsFrom(List<Address> sentTo) {
    if (transits.count() == 0) {
      return Stream.empty();
    }
    Set<Address> entered = new HashSet<>(sentTo);
    for (Address each : sentTo) {
      destinations.policies().of(each).forwards().forEach(to -> entered.add(to.target()));
    }
    return transits.all().stream().filter(transit -> transit.takesFrom(entered));
  }

  /**
   * Finds or makes the queue that dead letters or an operator's moves go to, or its transit queue.
   */
  QueueDestination queueToMoveTo(Address address) {
    Transit transit =
        transitTo(TransitTarget.Way.MOVE_TO_QUEUE, new DestinationName.Part(address, null, false));
    return transit == null ? destinations.queue(address) : transit;
  }

  /** Finds or makes what a prepared transaction had sent to, or its transit queue. */
  public Destination findToSend(Address address) throws RefusedException {
    Transit transit =
        transitTo(TransitTarget.Way.SEND, new DestinationName.Part(address, null, false));
    return transit == null ? destinations.find(address) : transit;
  }

  /** Finds or makes a topic, or the transit queue that leads only to its journalled queues. */
  Destination storesOf(Address topic) {
    return isHere(topic)
        ? destinations.findOrCreate(topic)
        : transit(new TransitTarget(TransitTarget.Way.SEND_TO_STORES, topic));
  }

  /** Finds or makes the target of a policy's forward, or its transit queue. */
  Destination forwardTarget(Address address) {
    Transit transit = transitForPolicy(address);
    return transit == null ? destinations.findOrCreate(address) : transit;
  }

  /** The transit queue that a policy must name in place of a destination, or null. */
  @Nullable Transit transitForPolicy(Address address) {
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
   * @param isForStores whether only journalled queues and durable subscriptions are to get them
   */
  public record Arrival(
      Destination destination, @Nullable MessageQueue queue, boolean isForStores) {}

  /** Finds or makes what another partition's transit queue stands for. */
  public Arrival arrivalOf(TransitTarget target) throws RefusedException {
    Address address = target.address();
    if (target.key().isSubscription()) {
      NamedSubscription found = destinations.subscriptions().find(target.key());
      if (found != null && found.topic().address().equals(address)) {
        return new Arrival(found.topic(), found.queue(), false);
      }
      // It has been deleted, so its dead letters go back.
      Address letters = destinations.policies().of(address).deadLetters().of(address);
      QueueDestination back =
          queueToMoveTo(
              Objects.requireNonNullElse(
                  letters,
                  new Address(Address.Kind.QUEUE, PolicySettings.DEAD_LETTER_QUEUE.defaultText())));
      return new Arrival(back, back.queue(), false);
    }
    if (!isHere(address)) {
      throw elsewhere(address);
    }
    Destination found = destinations.existing(address);
    Destination destination =
        found == null ? destinations.create(DestinationName.of(address).parts().get(0)) : found;
    return new Arrival(
        destination,
        target.way() != TransitTarget.Way.SEND && destination instanceof QueueDestination queue
            ? queue.queue()
            : null,
        target.way() == TransitTarget.Way.SEND_TO_STORES);
  }
}

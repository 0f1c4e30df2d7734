package io.weft.node.locate;

import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.SubscriptionSpec;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.RefusedException;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.Replies;
import io.weft.node.placement.PlacementTable;
import io.weft.node.policy.Forward;
import io.weft.node.policy.Policies;
import io.weft.node.policy.Policy;
import io.weft.node.store.Store;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the partition of each new destination and subscription, and has that partition adopt it.
 * For the first partition's thread.
 */
final class Placer {
  /** How long a partition that has not answered gets nothing new. */
  private static final int AVOIDED_TICKS = 10;

  private static final int ANY = Policy.ANY_PARTITION;

  private final Map<Integer, Integer> avoided = new HashMap<>();
  private final Destinations destinations;
  private final PlacementTable table;
  private final Partitions partitions;
  private final Store store;
  private final BiPredicate<String, String> holdsClientId;
  private boolean isPlacingDeclared;
  private @Nullable Policies placedPolicies;

  /** The keys that each partition must have before a client is sent there. */
  private static final class Adoptions {
    final Map<Integer, Set<PlacementKey>> byPartition = new TreeMap<>();

    int add(int partition, PlacementKey key) {
      byPartition.computeIfAbsent(partition, any -> new LinkedHashSet<>()).add(key);
      return partition;
    }
  }

  Placer(
      Destinations destinations,
      PlacementTable table,
      Partitions partitions,
      Store store,
      BiPredicate<String, String> holdsClientId) {
    this.holdsClientId = holdsClientId;
    this.destinations = destinations;
    this.table = table;
    this.partitions = partitions;
    this.store = store;
  }

  void place(PartitionCall.Place call, Consumer<Reply> answer) throws RefusedException {
    DestinationName name = destinations.names().read(call.name());
    if (destinations.names().isLiteral(name.base())) {
      answer.accept(Spans.IN_FIRST);
      return;
    }
    if (call.mayCreate()) {
      destinations.homes().checkRoomToPlace(name, call.isForSending(), List.of());
    }
    Adoptions adoptions = new Adoptions();
    Set<Integer> found = new LinkedHashSet<>();
    int together = ANY;
    for (Part part : Spans.placedParts(name, call.isForSending())) {
      boolean mayPlace =
          call.mayCreate() || destinations.policies().declared().contains(part.address());
      int partition =
          mayPlace || isPlaced(part.address())
              ? place(part, together, adoptions)
              : Partitions.FIRST;
      together = together == ANY ? partition : together;
      found.add(partition);
    }
    adopt(
        adoptions,
        Spans.of(name, call.isForSending(), List.copyOf(found), partitions.count()),
        answer);
  }

  private boolean isPlaced(Address address) {
    return !table.rowsOf(PlacementKey.of(address)).isEmpty();
  }

  /** Returns a destination's partition, which is chosen now if it has none. */
  private int place(Part part, int preferred, Adoptions adoptions) throws RefusedException {
    Address address = part.address();
    PlacementKey key = PlacementKey.of(address);
    Address source = part.source();
    boolean hearsPattern = source != null && Wildcard.isPattern(source.name());
    if (!isPlaced(address)) {
      checkRoom();
      if (hearsPattern && !destinations.policies().declared().contains(address)) {
        offerToCollector(key, Objects.requireNonNull(source));
      } else {
        table.offer(key, choose(part, preferred, adoptions), List.of());
      }
    }
    int partition = table.rowsOf(key).get(0).partition();
    if (source != null && !hearsPattern) {
      place(new Part(source, null, false), partition, adoptions);
    }
    return adoptions.add(partition, key);
  }

  private void checkRoom() throws RefusedException {
    if (!table.hasRoom()) {
      throw new RefusedException(
          ErrorCode.LIMIT,
          "The first partition's heap has no room to place another destination or subscription. Delete some, or give the node a larger heap (-Xmx)");
    }
  }

  /** A queue that its name ties to a wildcard draws the matching topics to the first partition. */
  private void offerToCollector(PlacementKey queue, Address wildcard) throws RefusedException {
    if (table.matchesBeyondFirst(wildcard.name())) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION,
          "The %s cannot collect from %s by its name, since those topics live in several partitions. Give the queue a policy with that topic"
              .formatted(queue.address(), Printable.quote(wildcard.name())));
    }
    table.offer(queue, Partitions.FIRST, List.of(wildcard.name()));
  }

  /**
   * Keeps a destination with what feeds it, or else with what it feeds, as far as policies allow.
   */
  private int choose(Part part, int preferred, Adoptions adoptions) throws RefusedException {
    Address address = part.address();
    Policy policy = destinations.policies().of(address);
    int asked = askedFor(address, policy);
    Address source = part.source();
    if (source == null && asked == ANY) {
      source = destinations.policies().topicOf(address);
    }
    int wish = asked == ANY ? preferred : asked;
    if (source != null && !Wildcard.isPattern(source.name())) {
      return place(new Part(source, null, false), wish, adoptions);
    }
    for (Forward forward : policy.forwards()) {
      if (wish == ANY && isPlaced(forward.target())) {
        wish = table.rowsOf(PlacementKey.of(forward.target())).get(0).partition();
      }
    }
    IntPredicate mayHost = each -> !address.isTopic() || table.mayHost(each, address.name());
    if (wish != ANY && mayHost.test(wish)) {
      return wish;
    }
    return IntStream.range(0, partitions.count())
        .filter(mayHost)
        .boxed()
        .min(
            Comparator.<Integer, Boolean>comparing(avoided::containsKey)
                .thenComparingInt(table::destinationsIn))
        .orElse(Partitions.FIRST);
  }

  private int askedFor(Address address, Policy policy) throws RefusedException {
    if (policy.partition() >= partitions.count()) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION,
          "The %s cannot be made: its policy says partition = %d, and the partitions are numbered from 0 to %d"
              .formatted(address, policy.partition(), partitions.count() - 1));
    }
    return policy.partition();
  }

  private void adopt(Adoptions adoptions, Reply located, Consumer<Reply> answer) {
    Replies.gather(
        adoptions.byPartition.entrySet(),
        (each, onReply) ->
            partitions.call(
                each.getKey(),
                new PartitionCall.Adopt(List.copyOf(each.getValue())),
                reply -> {
                  if (reply instanceof Reply.Failed) {
                    avoided.put(each.getKey(), AVOIDED_TICKS);
                    each.getValue().forEach(key -> table.forget(key, each.getKey(), 0));
                  }
                  onReply.accept(reply);
                }),
        replies -> answer.accept(Replies.failureOr(replies, located)));
  }

  /** Places a subscription with its topic, once the partitions that had it have given it up. */
  void place(PartitionCall.PlaceSubscription call, Consumer<Reply> answer) throws RefusedException {
    checkClientId(call);
    DestinationName name = destinations.names().read(call.spec().topic());
    destinations
        .homes()
        .checkRoomToPlace(name, false, call.mayCreate() ? List.of(call.key()) : List.of());
    Adoptions adoptions = new Adoptions();
    List<String> patterns = Spans.patternsOf(name);
    List<Integer> homes;
    if (name.base().isTemporary() || destinations.names().isLiteral(name.base())) {
      homes = List.of(Partitions.FIRST);
    } else if (patterns.isEmpty()) {
      homes = List.of(place(name.parts().get(0), ANY, adoptions));
    } else {
      homes = Spans.all(partitions.count());
    }
    List<PlacementTable.Row> rows = table.rowsOf(call.key());
    List<PlacementTable.Row> former =
        rows.stream()
            .filter(row -> !homes.contains(row.partition()) || !row.patterns().equals(patterns))
            .toList();
    if (former.isEmpty() && (call.mayCreate() || !rows.isEmpty())) {
      if (rows.isEmpty()) {
        checkRoom();
      }
      for (int home : homes) {
        table.offer(call.key(), home, patterns);
        adoptions.add(home, call.key());
      }
      if (!call.key().clientId().isEmpty()) {
        table.setUser(call.key(), call.caller().user());
      }
    } else if (call.mayCreate()) {
      vacate(call, name, former, answer);
      return;
    }
    adopt(adoptions, new Reply.Located(homes), answer);
  }

  /**
   * The other partitions take any client id on trust. A user must not make a subscription under one
   * that this partition has not granted, since that would then earn them the id.
   */
  private void checkClientId(PartitionCall.PlaceSubscription call) throws RefusedException {
    String user = call.caller().user();
    String clientId = call.key().clientId();
    if (!user.isEmpty() && !clientId.isEmpty() && !holdsClientId.test(user, clientId)) {
      throw new RefusedException(
          ErrorCode.UNAVAILABLE,
          "The connection has not claimed the client id "
              + Printable.quote(clientId)
              + " in partition 0");
    }
  }

  private void vacate(
      PartitionCall.PlaceSubscription call,
      DestinationName topic,
      List<PlacementTable.Row> former,
      Consumer<Reply> answer) {
    SubscriptionSpec spec = call.spec().withTopic(topic.address());
    Replies.gather(
        former,
        (row, onReply) ->
            vacate(
                row,
                row.epoch(),
                new PartitionCall.Vacate(call.key(), spec, call.caller(), 0),
                onReply),
        replies -> {
          try {
            if (Replies.failureOr(replies, Reply.DONE) instanceof Reply.Failed failed) {
              answer.accept(failed);
            } else {
              place(call, answer);
            }
          } catch (RefusedException refusal) {
            answer.accept(refusal.toReply());
          }
        });
  }

  private void vacate(
      PlacementTable.Row row, long epoch, PartitionCall.Vacate call, Consumer<Reply> answer) {
    partitions.call(
        row.partition(),
        call,
        reply -> {
          if (reply instanceof Reply.Claimed ticket) {
            vacate(
                row,
                epoch,
                new PartitionCall.Vacate(call.key(), call.spec(), call.caller(), ticket.epoch()),
                answer);
          } else {
            boolean isSettled =
                reply instanceof Reply.Failed || table.forget(call.key(), row.partition(), epoch);
            answer.accept(isSettled ? reply : Locator.CONTENDED);
          }
        });
  }

  /** Finds the partitions of a queue or a subscription, and places nothing. */
  void find(PartitionCall.FindPlaced call, Consumer<Reply> answer) throws RefusedException {
    PlacementKey asked = call.key();
    Reply located;
    if (asked.isSubscription()) {
      List<Integer> homes = homesOf(asked);
      located = homes.isEmpty() ? Spans.IN_FIRST : new Reply.Located(homes);
    } else {
      DestinationName name = destinations.names().read(asked.address());
      List<Integer> homes =
          Spans.placedParts(name, false).stream()
              .map(part -> homesOf(PlacementKey.of(part.address())))
              .map(found -> found.isEmpty() ? Partitions.FIRST : found.get(0))
              .toList();
      located = Spans.of(name, false, homes, partitions.count());
    }
    store.whenStillLeading(() -> answer.accept(located));
  }

  private List<Integer> homesOf(PlacementKey key) {
    return table.rowsOf(key).stream().map(PlacementTable.Row::partition).sorted().toList();
  }

  /** Call it about once a second. */
  void tick() {
    avoided.replaceAll((partition, ticks) -> ticks - 1);
    avoided.values().removeIf(ticks -> ticks <= 0);
    placeDeclared();
    if (destinations.homes().isCrowded()) {
      Spans.all(partitions.count())
          .forEach(each -> partitions.call(each, new PartitionCall.Reclaim(), ignored -> {}));
    }
  }

  /** Gives the destinations that the policies declare their partitions, which then make them. */
  void placeDeclared() {
    Policies policies = destinations.policies();
    if (isPlacingDeclared || policies.equals(placedPolicies)) {
      return;
    }
    Adoptions adoptions = new Adoptions();
    boolean areAllOffered = true;
    for (Address address : policies.declared()) {
      try {
        Part part = DestinationName.of(address).parts().get(0);
        if (!part.isWildcard()) {
          place(part, ANY, adoptions);
        }
      } catch (RefusedException refusal) {
        areAllOffered = false;
        LogOnce.warn(Printable.reason(refusal));
      }
    }
    Policies placed = areAllOffered ? policies : null;
    isPlacingDeclared = true;
    adopt(
        adoptions,
        Reply.DONE,
        reply -> {
          isPlacingDeclared = false;
          placedPolicies = reply instanceof Reply.Done ? placed : null;
        });
  }
}

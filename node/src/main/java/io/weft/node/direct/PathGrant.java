package io.weft.node.direct;

import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathRules;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;
import io.weft.core.transport.PathSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The direct paths of one destination, from each of its producers to each of its consumers. They
 * open together and end together. For the node's thread.
 *
 * <p>Order is kept as they open because a producer that has joined sends nothing until a consumer
 * gives it credit, and a consumer gives none until it has had the node's last delivery.
 */
final class PathGrant {
  /** A grant that has not opened, or has carried nothing, for so many ticks ends. */
  private static final int PATIENCE_TICKS = 2;

  private enum State {
    ALLOCATING,
    AWAITING_CONSUMERS,
    /** The producers stop sending through the node, and a queue hands out what it still has. */
    AWAITING_PRODUCERS,
    OPEN,
    ENDED
  }

  final long number;
  private final DirectPaths directPaths;
  private final DirectDestination destination;
  private final List<PathProducer> producers;
  private final List<PathConsumer> consumers;
  private final List<DirectPath> paths = new ArrayList<>();
  private final Map<PathConsumer, PathPeer> consumerPeers = new HashMap<>();
  private final Set<Object> awaited = new HashSet<>();
  private final PathSize size;

  private State state = State.ALLOCATING;
  private long sentAtTick;
  private int quietTicks;

  /** The caller has checked that {@link PathBudget} has room, and that each party has a peer. */
  PathGrant(
      DirectDestination destination,
      List<PathProducer> producers,
      List<PathConsumer> consumers,
      PathSize size) {
    this.destination = destination;
    this.producers = producers;
    this.consumers = consumers;
    this.size = size;
    directPaths = destination.directPaths;
    consumers.forEach(each -> consumerPeers.put(each, directPaths.peerOf(each)));
    number = directPaths.nextGrant();
  }

  private static PathPeer peerOf(PathProducer producer) {
    return Objects.requireNonNull(producer.peer);
  }

  private PathPeer peerOf(PathConsumer consumer) {
    return Objects.requireNonNull(consumerPeers.get(consumer));
  }

  void start() {
    List<PathSource> sources = new ArrayList<>();
    for (PathProducer producer : producers) {
      consumers.forEach(consumer -> sources.add(peerOf(producer).sourceWith(peerOf(consumer))));
    }
    countPaths(consumers, 1);
    directPaths.budget.allocate(
        sources,
        size.capacity(),
        this::onAllocated,
        failure -> {
          countPaths(consumers, -1);
          fence("the node " + Printable.reason(failure));
        });
  }

  /**
   * Counts these consumers' paths for the connections at both ends, or with a sign of -1 no longer.
   */
  private void countPaths(List<PathConsumer> of, int sign) {
    of.forEach(consumer -> peerOf(consumer).paths += sign * producers.size());
    producers.forEach(producer -> peerOf(producer).paths += sign * of.size());
  }

  /** Frees the paths of a consumer that has left. */
  void free(PathConsumer consumer) {
    countPaths(List.of(consumer), -1);
    consumer.paths.forEach(path -> directPaths.budget.free(path.memory, size.capacity()));
  }

  private void onAllocated(List<PathSource.Memory> memories) {
    if (state == State.ENDED) {
      countPaths(consumers, -1);
      memories.forEach(memory -> directPaths.budget.free(memory, size.capacity()));
      return;
    }
    for (PathProducer producer : producers) {
      PathRules rules =
          new PathRules(
              size.longest(),
              directPaths.longestHead,
              destination.keepsNothing,
              producer.header,
              destination.isBroadcast() ? peerOf(producer).origin : 0);
      for (PathConsumer consumer : consumers) {
        DirectPath path =
            new DirectPath(
                producer,
                consumer,
                memories.get(paths.size()),
                destination.reserveIds(),
                rules,
                directPaths.scheduler);
        paths.add(path);
        consumer.paths.add(path);
      }
    }
    state = State.AWAITING_CONSUMERS;
    awaited.addAll(consumers);
    consumers.forEach(consumer -> directPaths.offer(consumer, this));
  }

  void onJoined(PathConsumer consumer) {
    if (state == State.AWAITING_CONSUMERS && awaited.remove(consumer) && awaited.isEmpty()) {
      state = State.AWAITING_PRODUCERS;
      awaited.addAll(producers);
      producers.forEach(this::offerTo);
    }
  }

  private void offerTo(PathProducer producer) {
    List<PathOffer> offers =
        paths.stream()
            .filter(path -> path.producer == producer)
            .map(path -> path.producersOffer)
            .toList();
    peerOf(producer)
        .sink
        .tell(
            new Reply.PathsForProducer(producer.route, number, offers, destination.isBroadcast()));
  }

  void onJoined(PathProducer producer) {
    if (state == State.AWAITING_PRODUCERS && awaited.remove(producer)) {
      openIfDrained();
    }
  }

  void openIfDrained() {
    if (state == State.AWAITING_PRODUCERS && awaited.isEmpty() && !destination.hasUndelivered()) {
      state = State.OPEN;
      quietTicks = 0;
      consumers.forEach(PathConsumer::open);
      paths.forEach(path -> directPaths.budget.stopJoins(path.memory));
    }
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean includes(PathProducer producer) {
    return producers.contains(producer);
  }

  /** Ends the grant, unless it has ended already. */
  void fence(String reason) {
    if (state != State.ENDED) {
      destination.fence(reason);
    } else {
      destination.explain(reason);
    }
  }

  /** The open paths, freshly measured. */
  List<DirectPath> measure() {
    List<DirectPath> open = isOpen() ? paths : List.of();
    open.forEach(DirectPath::measure);
    return open;
  }

  /** Housekeeping, about once a second. */
  void tick() {
    long sent = DirectDestination.sum(measure(), DirectPath::sent);
    quietTicks = sent == sentAtTick ? quietTicks + 1 : 0;
    sentAtTick = sent;
    if (quietTicks >= PATIENCE_TICKS) {
      fence(isOpen() ? "it was idle" : "its clients did not change over in time");
    }
  }

  /** Closes the rings, and has the destination take their messages over. */
  void end() {
    State before = state;
    state = State.ENDED;
    if (before == State.OPEN) {
      destination.takeOver(paths);
    }
    if (before == State.OPEN || before == State.AWAITING_PRODUCERS) {
      producers.forEach(each -> peerOf(each).sink.tell(new Reply.ProducerPathsEnded(each.route)));
    }
    if (before != State.ALLOCATING) {
      consumers.forEach(each -> each.sink.tell(new Reply.ConsumerPathsEnded(each.id)));
    }
  }
}

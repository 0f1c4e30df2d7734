package io.weft.node.direct;

import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathRules;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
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
abstract sealed class PathGrant permits SharedGrant, LinkedGrant {
  /** A grant that has carried nothing for so many ticks ends. */
  private static final int PATIENCE_TICKS = 2;

  private enum State {
    PREPARING,
    AWAITING_CONSUMERS,
    /** The producers stop sending through the node, and a queue hands out what it still has. */
    AWAITING_PRODUCERS,
    OPEN,
    ENDED
  }

  final long number;
  final DirectPaths directPaths;
  final DirectDestination destination;
  final List<PathProducer> producers;
  final List<PathConsumer> consumers;
  private final List<DirectPath> paths = new ArrayList<>();
  private final Map<PathConsumer, PathPeer> consumerPeers = new HashMap<>();
  private final Set<Object> awaited = new HashSet<>();
  final PathSize size;
  private State state = State.PREPARING;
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

  static PathPeer peerOf(PathProducer producer) {
    return Objects.requireNonNull(producer.peer);
  }

  final PathPeer peerOf(PathConsumer consumer) {
    return Objects.requireNonNull(consumerPeers.get(consumer));
  }

  /** Starts to make the paths, which ends in {@link #offer} or a fence. */
  abstract void prepare();

  /** Has the destination take over the messages of paths that were open, and have just ended. */
  abstract void takeOver();

  /** Frees what a consumer's paths hold, now that it has left them. */
  abstract void release(PathConsumer consumer);

  void onOpened() {}

  /** The grant has ended before any consumer was offered its paths. */
  void onAbandoned() {}

  /** For how many ticks the clients may prepare and join. */
  int ticksToJoin() {
    return PATIENCE_TICKS;
  }

  final void start() {
    countPaths(consumers, 1);
    prepare();
  }

  /**
   * Counts these consumers' paths for the connections at both ends, or with a sign of -1 no longer.
   */
  private void countPaths(List<PathConsumer> of, int sign) {
    of.forEach(consumer -> peerOf(consumer).paths += sign * producers.size());
    producers.forEach(producer -> peerOf(producer).paths += sign * of.size());
  }

  /** Settles a consumer that has left, with its report, once the grant has ended. */
  void onLeft(PathConsumer consumer, Request.ConsumerLeft report) {
    consumer.onLeft(report, destination::afterFence);
  }

  /** Frees the paths of a consumer that has left. */
  final void free(PathConsumer consumer) {
    countPaths(List.of(consumer), -1);
    release(consumer);
  }

  final PathRules rulesOf(PathProducer producer, boolean persistent) {
    return new PathRules(
        size.longest(),
        directPaths.longestHead,
        persistent,
        producer.header,
        destination.isBroadcast() ? peerOf(producer).client.origin() : 0,
        peerOf(producer).user());
  }

  /**
   * Offers the consumers these paths, which are in the order of producers and then of consumers.
   */
  final void offer(List<? extends DirectPath> made) {
    paths.addAll(made);
    made.forEach(path -> path.consumer.paths.add(path));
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
      onOpened();
    }
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean hasEnded() {
    return state == State.ENDED;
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
    if (quietTicks >= (isOpen() ? PATIENCE_TICKS : ticksToJoin())) {
      fence(isOpen() ? "it was idle" : "its clients did not change over in time");
    }
  }

  /** Closes the paths, and has the destination take their messages over. */
  void end() {
    State before = state;
    state = State.ENDED;
    if (before == State.OPEN) {
      takeOver();
    }
    if (before == State.OPEN || before == State.AWAITING_PRODUCERS || this instanceof LinkedGrant) {
      producers.forEach(each -> peerOf(each).sink.tell(new Reply.ProducerPathsEnded(each.route)));
    }
    if (before == State.PREPARING) {
      countPaths(consumers, -1);
      onAbandoned();
    } else {
      consumers.forEach(each -> each.sink.tell(new Reply.ConsumerPathsEnded(each.id)));
    }
  }
}

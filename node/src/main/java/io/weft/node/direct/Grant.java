package io.weft.node.direct;

import io.weft.core.path.Mark;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathTerms;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;
import io.weft.core.transport.PathSource;
import io.weft.node.queue.MessageQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The direct paths of one queue, from each of its producers to each of its consumers. They open
 * together and end together. For the node's thread.
 *
 * <p>Order is kept as they open because a producer that has joined sends nothing until a consumer
 * gives it credit, and a consumer gives none until it has had the node's last delivery.
 */
final class Grant {
  /** A grant that has not opened, or has carried nothing, for so many ticks ends. */
  private static final int PATIENCE_TICKS = 2;

  private enum State {
    ALLOCATING,
    AWAITING_CONSUMERS,
    /** The producers stop sending through the node, and the queue hands out what it still has. */
    AWAITING_PRODUCERS,
    OPEN,
    ENDED
  }

  final long number;
  private final DirectPaths node;
  private final MessageQueue queue;
  private final List<PathProducer> producers;
  private final List<PathConsumer> consumers;
  private final List<DirectPath> paths = new ArrayList<>();
  private final Set<Object> awaited = new HashSet<>();
  private final PathSize size;
  private final boolean takesPersistent;
  private State state = State.ALLOCATING;
  private long sentAtTick;
  private int quietTicks;

  /** The caller has checked that {@link PathBudget} has room, and that each party has a peer. */
  Grant(
      DirectPaths node,
      MessageQueue queue,
      List<PathProducer> producers,
      List<PathConsumer> consumers,
      PathSize size,
      boolean takesPersistent) {
    this.node = node;
    this.queue = queue;
    this.producers = producers;
    this.consumers = consumers;
    this.size = size;
    this.takesPersistent = takesPersistent;
    number = node.nextGrant();
  }

  private static PathPeer peerOf(PathProducer producer) {
    return Objects.requireNonNull(producer.peer);
  }

  void start() {
    List<PathSource> sources = new ArrayList<>();
    for (PathProducer producer : producers) {
      consumers.forEach(consumer -> sources.add(peerOf(producer).sourceWith(consumer.peer)));
    }
    countPaths(consumers, 1);
    node.budget.allocate(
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
    of.forEach(consumer -> consumer.peer.paths += sign * producers.size());
    producers.forEach(producer -> peerOf(producer).paths += sign * of.size());
  }

  /** Frees the paths of a consumer that has left. */
  void free(PathConsumer consumer) {
    countPaths(List.of(consumer), -1);
    consumer.paths.forEach(path -> node.budget.free(path.memory, size.capacity()));
  }

  private void onAllocated(List<PathSource.Memory> memories) {
    if (state == State.ENDED) {
      countPaths(consumers, -1);
      memories.forEach(memory -> node.budget.free(memory, size.capacity()));
      return;
    }
    for (PathProducer producer : producers) {
      PathTerms terms =
          new PathTerms(size.longest(), node.longestHead, takesPersistent, producer.header);
      for (PathConsumer consumer : consumers) {
        DirectPath path =
            new DirectPath(
                producer,
                consumer,
                memories.get(paths.size()),
                queue.reserveIds(PathOffer.IDS),
                terms);
        paths.add(path);
        consumer.paths.add(path);
      }
    }
    state = State.AWAITING_CONSUMERS;
    awaited.addAll(consumers);
    consumers.forEach(consumer -> node.offer(consumer, this));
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
        paths.stream().filter(path -> path.producer == producer).map(path -> path.offer).toList();
    peerOf(producer).sink.tell(new Reply.PathsForProducer(producer.route, number, offers));
  }

  void onJoined(PathProducer producer) {
    if (state == State.AWAITING_PRODUCERS && awaited.remove(producer)) {
      openIfDrained();
    }
  }

  void openIfDrained() {
    if (state == State.AWAITING_PRODUCERS
        && awaited.isEmpty()
        && !queue.hasReady()
        && !queue.load().isExpecting()) {
      state = State.OPEN;
      quietTicks = 0;
      consumers.forEach(PathConsumer::open);
      paths.forEach(path -> node.budget.seal(path.memory));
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
      queue.fence(reason);
    }
  }

  /** The open paths, freshly measured. */
  List<DirectPath> measure() {
    List<DirectPath> open = isOpen() ? paths : List.of();
    open.forEach(path -> path.measure(node.scheduler.now()));
    return open;
  }

  /** Housekeeping, about once a second. */
  void tick() {
    long sent = measure().stream().mapToLong(DirectPath::sent).sum();
    quietTicks = sent == sentAtTick ? quietTicks + 1 : 0;
    sentAtTick = sent;
    if (quietTicks >= PATIENCE_TICKS) {
      queue.fence(isOpen() ? "it was idle" : "its clients did not change over in time");
    }
  }

  /**
   * Closes the rings, and puts their messages into the queue in the order of sending. Each stays
   * reserved for its consumer until that has left.
   */
  void end() {
    State before = state;
    state = State.ENDED;
    if (before == State.OPEN) {
      takeOver();
    }
    if (before == State.OPEN || before == State.AWAITING_PRODUCERS) {
      producers.forEach(each -> peerOf(each).sink.tell(new Reply.ProducerPathsEnded(each.route)));
    }
    if (before != State.ALLOCATING) {
      consumers.forEach(
          each -> each.peer.sink.tell(new Reply.ConsumerPathsEnded(each.consumer.id())));
    }
  }

  private void takeOver() {
    List<DirectPath.Copy> copies = new ArrayList<>();
    for (DirectPath path : paths) {
      copies.addAll(path.close(node.heap));
      queue.countBypassed(path.sent(), path.consumed());
    }
    copies.sort(Comparator.comparingLong(DirectPath.Copy::stamp));
    for (DirectPath.Copy copy : copies) {
      DirectPath path = copy.path();
      long id = path.offer.idOf(Mark.records(copy.mark()));
      path.consumer.keep(path, queue.takeOver(copy.message(), id));
      node.heap.release(copy.message());
    }
  }
}

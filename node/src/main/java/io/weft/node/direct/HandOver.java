package io.weft.node.direct;

import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathSpan;
import io.weft.core.protocol.Request;
import io.weft.node.queue.MessageHeap;
import io.weft.node.turn.Scheduler;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The end of a grant of linked paths. The node cannot take their messages from a ring, so each
 * producer hands its own over. What must follow those messages waits for that, but not for long: a
 * producer that is frozen or has lost its link is given up, and may still hand over later. For the
 * node's thread.
 */
abstract sealed class HandOver permits QueueHandOver, TopicHandOver {
  /** By then a producer's lease has ended, whatever it has heard. */
  private static final long PATIENCE_MILLIS = PathOffer.Linked.LEASE_MILLIS + 200;

  /** A producer that has lost its link has so many ticks to come back, and then counts as dead. */
  private static final int RETURN_TICKS = 60;

  final DirectDestination destination;
  final MessageHeap heap;
  private final List<LinkedProducer> producers;

  /** The producers that have not handed over, and those of them that are still waited for. */
  private final Set<LinkedProducer> outstanding;

  private final Set<LinkedProducer> awaited;

  private final ArrayDeque<Runnable> waiting = new ArrayDeque<>();
  private final Map<LinkedProducer, Integer> ticksAway = new HashMap<>();
  private Runnable onOver = () -> {};

  HandOver(DirectDestination destination, List<LinkedProducer> producers) {
    this.destination = destination;
    this.producers = producers;
    heap = destination.directPaths.heap;
    outstanding = new LinkedHashSet<>(producers);
    awaited = new LinkedHashSet<>(producers);
  }

  /** Gives the destination what a producer has uploaded of these spans, one for each ring. */
  abstract void take(LinkedProducer from, List<PathSpan> spans);

  /** Lets the destination go on without a producer's messages. */
  void giveUp(LinkedProducer silent) {}

  /** A producer has died, and the messages that still count as waiting on its paths are lost. */
  void onDead(LinkedProducer dead) {}

  /** Adds the paths' figures to the destination's own, for good. */
  abstract void count(List<LinkedPath> paths);

  /** Takes what a consumer has uploaded, before its report is dealt with. */
  void onConsumerLeft(List<LinkedPath> paths, Request.ConsumerLeft report) {}

  /** A producer's link is gone. */
  void onAway(PathProducer away) {}

  /** {@code then} runs once no more can come. */
  final void start(Runnable then) {
    onOver = then;
    Scheduler scheduler = destination.directPaths.scheduler;
    scheduler.at(scheduler.now() + PATIENCE_MILLIS, () -> stopAwaiting(each -> true));
  }

  final List<LinkedPath> paths() {
    return producers.stream().flatMap(each -> each.paths.stream()).toList();
  }

  /** Whether the destination is waiting for any producer. */
  final boolean isAwaiting() {
    return !awaited.isEmpty();
  }

  final boolean isAwaiting(PathProducer producer) {
    return awaited.stream().anyMatch(each -> each.producer == producer);
  }

  final boolean isOutstanding(PathProducer producer) {
    return outstanding.stream().anyMatch(each -> each.producer == producer);
  }

  /** Runs something once the destination no longer {@link #isAwaiting}. */
  final void afterwards(Runnable then) {
    if (isAwaiting()) {
      waiting.add(then);
    } else {
      then.run();
    }
  }

  final void onHandOver(LinkedProducer from, List<PathSpan> spans) {
    if (outstanding.remove(from)) {
      take(from, spans);
      awaited.remove(from);
      proceed();
    }
  }

  final void stopAwaiting(Predicate<PathProducer> which) {
    for (LinkedProducer silent : List.copyOf(awaited)) {
      if (which.test(silent.producer)) {
        giveUp(silent);
        awaited.remove(silent);
        proceed();
      }
    }
  }

  /** Housekeeping, about once a second. */
  final void tick() {
    for (LinkedProducer each : List.copyOf(outstanding)) {
      if (each.producer.isClosed && ticksAway.merge(each, 1, Integer::sum) > RETURN_TICKS) {
        abandon(each);
      }
    }
  }

  /** Expects nothing more from a producer. */
  final void abandon(LinkedProducer dead) {
    stopAwaiting(producer -> producer == dead.producer);
    if (outstanding.remove(dead)) {
      destination.warnOfLoss(dead.paths.stream().mapToLong(LinkedPath::depth));
      onDead(dead);
      proceed();
    }
  }

  private void proceed() {
    while (!isAwaiting() && !waiting.isEmpty()) {
      waiting.remove().run();
    }
    if (outstanding.isEmpty()) {
      count(paths());
      onOver.run();
    }
  }
}

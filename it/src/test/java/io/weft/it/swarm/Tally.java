package io.weft.it.swarm;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** How often each message of a flow has arrived, at a consumer, in DLQ or in ExpiryQueue. */
final class Tally {
  private final Flow flow;
  private final AtomicIntegerArray arrivals;

  private final AtomicLong missing = new AtomicLong();

  Tally(Flow flow) {
    this.flow = flow;
    arrivals = new AtomicIntegerArray(flow.count());

    missing.set(
        IntStream.range(0, flow.count()).filter(flow::isOwed).count() * flow.subscriptions());
  }

  /** Any thread may call. */
  void add(int number) {
    if (arrivals.incrementAndGet(number) > flow.subscriptions()) {
      throw new AssertionError("Message " + number + " of " + flow.name() + " arrived too often");
    }
    if (flow.isOwed(number)) {
      missing.decrementAndGet();
    }
  }

  long missing() {
    return missing.get();
  }
}

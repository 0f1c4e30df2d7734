package io.weft.it.swarm;

import io.weft.it.swarm.Flow.Failing;
import io.weft.it.swarm.Flow.Grouping;
import io.weft.it.swarm.Flow.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One workload of the swarm, drawn from a seed. Each round leaves most features out and takes a few
 * to their limits, which finds more than a little of everything would. All of it is within the
 * limits that the manual states for the node's heap.
 */
record Round(
    long seed,
    int nodes,
    int heapMib,
    String collector,
    int clientHeapMib,
    boolean restart,
    List<Flow> flows) {
  /** The heap that a message takes in a transaction beyond its body, at the most. */
  private static final int OVERHEAD = 400;

  private static final int MOST_MESSAGES = 150_000;

  static Round of(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int nodes = random.nextInt(4) == 0 ? 3 : 1;
    int heapMib = anyOf(random, 64, 64, 96, 128);
    String collector = anyOf(random, "G1", "G1", "Serial");
    int clientHeapMib = anyOf(random, 64, 1024);
    boolean restart = random.nextBoolean();
    Round round =
        new Round(seed, nodes, heapMib, collector, clientHeapMib, restart, new ArrayList<>());
    int count = anyOf(random, 1, 1, 2, 3, 6);
    for (int i = 0; i < count; i++) {
      round.flows.add(round.draw(random, "flow" + i, count));
    }
    return round;
  }

  @SafeVarargs
  private static <T> T anyOf(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** What the JVM reports, which leaves out one of the serial collector's survivor spaces. */
  long heap() {
    return (long) ((heapMib << 20) * 0.96);
  }

  private Flow draw(SplittableRandom random, String name, int flowCount) {
    Kind kind =
        anyOf(
            random, Kind.QUEUE, Kind.QUEUE, Kind.QUEUE, Kind.LAST_VALUE, Kind.DURABLE, Kind.PLAIN);
    // A group may change its leader at any time, which only a stored message is sure to outlive.
    kind = nodes > 1 && kind == Kind.PLAIN ? Kind.DURABLE : kind;
    boolean persistent = nodes > 1 || random.nextBoolean();
    boolean isTopic = kind == Kind.DURABLE || kind == Kind.PLAIN;
    int subscriptions = isTopic ? anyOf(random, 1, 2, 5) : 1;
    int largest = (int) Math.min(heap() / 8, (long) clientHeapMib << 17) - OVERHEAD;
    int size = anyOf(random, 10, 1000, 20_000, 100_000, 1 << 20, largest / 3, largest, largest);
    long bytes =
        (long) (heap() * anyOf(random, 0.5, 2.0, 3.0) / Math.sqrt(flowCount * subscriptions));
    int count =
        (int) Math.max(2, Math.min(bytes / size, MOST_MESSAGES / flowCount / subscriptions));
    int senders = kind == Kind.LAST_VALUE ? 1 : anyOf(random, 1, 1, 4, 12);

    // All open transactions share one limit.
    long perSender = heap() / 6 / flowCount / senders;
    int perCommit = random.nextInt(3) == 0 ? (int) (perSender / (size + size / 15 + OVERHEAD)) : 0;

    boolean isKept = kind == Kind.QUEUE || kind == Kind.DURABLE;
    long timeToLive = isKept && random.nextInt(3) == 0 ? anyOf(random, 500, 5000) : 0;
    boolean isLeftToExpire = timeToLive > 0 && random.nextBoolean();
    int consumers = kind == Kind.PLAIN ? 1 : anyOf(random, 1, 2, 20 / subscriptions);
    Failing failing =
        isKept
            ? anyOf(random, Failing.NEVER, Failing.NEVER, Failing.ONCE, Failing.ALWAYS)
            : Failing.NEVER;
    return new Flow(
        name,
        kind,
        subscriptions,
        persistent,
        size,
        random.nextInt(4) == 0,
        count,
        senders,
        perCommit,
        timeToLive,
        isKept && random.nextInt(6) == 0 ? 1000 : 0,
        kind != Kind.LAST_VALUE && random.nextInt(4) == 0,
        anyOf(
            random, Grouping.NONE, Grouping.NONE, Grouping.FEW, Grouping.UNIQUE, Grouping.CLOSING),
        random.nextInt(5) == 0,
        isLeftToExpire ? 0 : consumers,
        random.nextInt(3) > 0,
        kind == Kind.QUEUE && consumers > 1 && random.nextInt(3) == 0,
        failing,
        nodes == 1 && random.nextInt(3) == 0);
  }

  /** Whether a flow's messages may be gone, since they wait only in a node that is killed. */
  boolean loses(Flow flow) {
    boolean waits =
        flow.absent()
            || flow.consumers() == 0
            || flow.timeToLive() > 0
            || flow.failing() != Failing.NEVER;
    return restart && (flow.kind() == Kind.PLAIN ? flow.absent() : waits && !flow.persistent());
  }
}

package io.weft.node.direct;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.PathOffer;
import io.weft.core.protocol.PathRules;
import io.weft.core.settings.LogOnce;
import io.weft.node.destination.Destination;
import io.weft.node.queue.Bypass;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one destination's clients get direct paths. It exists while the destination has a
 * route, or a hand-over. For the node's thread.
 */
abstract class DirectDestination implements Bypass {
  /** Traffic is steady after so many ticks in a row, each with so many messages. */
  private static final int STEADY_TICKS = 2;

  private static final int STEADY_MESSAGES = 100;

  /** A grant that ends sooner doubles the pause before the next, up to the longest. */
  private static final long WORTHWHILE_MILLIS = 2000;

  private static final long SHORTEST_PAUSE_MILLIS = 500;
  private static final long LONGEST_PAUSE_MILLIS = 64_000;

  /**
   * A stream of more bytes in a tick gets larger rings, which last through a busy core's pauses.
   */
  private static final long STREAM_BYTES = 64 << 20;

  /** A send by one name through the node could be overtaken by a direct send by the other. */
  private static final String TWO_NAMES = "a connection sends to it by two names";

  private static final int RING = 256 << 10;
  private static final int STREAM_RING = 1 << 20;

  /** Small, so that tests fill it and wrap around it. */
  private static final int TEST_RING = 16 << 10;

  final DirectPaths directPaths;
  final Destination target;
  private final Set<PathProducer> producers = new LinkedHashSet<>(2);

  /** Whether no store keeps even its persistent messages. */
  final boolean keepsNothing;

  private @Nullable PathGrant grant;

  /** The end of the last grant, until all of its producers have handed over or died. */
  private @Nullable HandOver handOver;

  private long grantedAt;
  private long pauseMillis = SHORTEST_PAUSE_MILLIS;
  private long pausedAt;

  /**
   * Why the last grant ended. It is empty if the other end of a path reported first, and the client
   * that left has yet to say why.
   */
  private @Nullable String lastEnd;

  /** The messages that have arrived less those that could have gone direct, and its peak. */
  private long others;

  private long mostOthers;
  private boolean hadOthers;
  private long ordinary;
  private long ordinaryBytes;
  private int steadyTicks;
  private boolean isReviewDue;

  /** Whether any producer could have had a path. If not, the test modes do not try to grant one. */
  private boolean hasHadPeer;

  DirectDestination(DirectPaths directPaths, Destination target, boolean keepsNothing) {
    this.directPaths = directPaths;
    this.target = target;
    this.keepsNothing = keepsNothing;
  }

  /** Has the destination call this as its {@link Bypass}, or no longer. */
  abstract void setAttached(boolean isAttached);

  /** Why the destination itself rules out paths from so many producers, or null. */
  abstract @Nullable String whyNot(int producers);

  abstract boolean hasBacklog();

  /** Makes a candidate of each of its consumers. */
  abstract List<PathConsumer> consumers();

  /** Closes open paths, and gives the destination their messages. */
  abstract void takeOver(List<SharedPath> paths);

  /** Makes what takes over the messages of linked paths that were open. */
  abstract HandOver newHandOver(List<LinkedProducer> producers);

  /** How many messages have been sent on these open paths. */
  abstract long sent(List<? extends DirectPath> paths);

  /** Whether the node has messages that it must deliver before any come direct. */
  boolean hasUndelivered() {
    return false;
  }

  /** Whether every consumer gets every message. */
  boolean isBroadcast() {
    return false;
  }

  /** See {@link PathOffer#firstId}. */
  long reserveIds() {
    return 0;
  }

  static long sum(List<? extends DirectPath> paths, ToLongFunction<DirectPath> figure) {
    return paths.stream().mapToLong(figure).sum();
  }

  final void warnOfDamage() {
    String line =
        "A client has damaged the memory of a direct path of the %s, so messages on it may be lost"
            .formatted(target.address());
    if (LogOnce.isNew(line)) {
      System.getLogger("io.weft.node").log(Level.WARNING, line);
    }
  }

  /** {@code lost} has how many messages each path of a dead producer is known to have lost. */
  final void warnOfLoss(LongStream lost) {
    long count = isBroadcast() ? lost.max().orElse(0) : lost.sum();
    if (count > 0) {
      ProcessMetric.DIRECT_MESSAGES_LOST.add(count);
      System.getLogger("io.weft.node")
          .log(
              Level.WARNING,
              "A producer has died with %d non-persistent messages on direct paths of the %s, which a consumer may not have had"
                  .formatted(count, target.address()));
    }
  }

  /** Begins the end of linked paths that were open. {@code then} runs when it is over. */
  final HandOver beginHandOver(List<LinkedProducer> linked, Runnable then) {
    HandOver begun = newHandOver(linked);
    handOver = begun;
    target.retain();
    begun.start(
        () -> {
          handOver = null;
          target.release();
          then.run();
          reviewSoonInTests(2);
          forgetIfUnused();
        });
    return begun;
  }

  final boolean isOpen() {
    return grant != null && grant.isOpen();
  }

  @Override
  public boolean isFencing() {
    return handOver != null && handOver.isAwaiting();
  }

  @Override
  public void afterFence(Runnable then) {
    if (handOver == null) {
      then.run();
    } else {
      handOver.afterwards(then);
    }
  }

  void add(PathProducer producer) {
    producers.add(producer);
    hasHadPeer |= producer.peer != null;
    if (grant != null && hasTwoRoutes(producer.peer)) {
      fence(TWO_NAMES);
    }
    reviewSoonInTests(0);
  }

  private boolean hasTwoRoutes(@Nullable PathPeer peer) {
    return peer != null && producers.stream().filter(each -> each.peer == peer).count() > 1;
  }

  void remove(PathProducer producer) {
    if (grant != null && grant.includes(producer)) {
      fence("a producer has gone");
    }
    producers.remove(producer);
    if (handOver != null) {
      handOver.onAway(producer);
    }
    forgetIfUnused();
  }

  private void forgetIfUnused() {
    if (producers.isEmpty() && handOver == null) {
      setAttached(false);
      directPaths.forget(target);
    }
  }

  /** The current grant, if it has this number. */
  @Nullable PathGrant grant(long number) {
    return grant != null && grant.number == number ? grant : null;
  }

  boolean countIfOrdinary(byte[] bytes, int offset, int length) {
    if (length > PathSize.LONGEST || !PathRules.isOrdinary(bytes, offset, keepsNothing)) {
      return false;
    }
    others--;
    ordinary++;
    ordinaryBytes += length;
    return true;
  }

  @Override
  public void beforeAdd() {
    others++;
    reviewSoonInTests(0);
    if (isOpen()) {
      fence("a message came through the node");
    }
  }

  @Override
  public void onDispatched() {
    if (grant == null) {
      reviewSoonInTests(0);
    } else if (!grant.isOpen()) {
      grant.openIfDrained();
    } else if (hasUndelivered()) {
      fence("a message has come back to the queue");
    }
  }

  @Override
  public void fence(String reason) {
    PathGrant ending = grant;
    if (ending == null) {
      reviewSoonInTests(0);
      return;
    }
    grant = null;
    lastEnd = reason;
    pausedAt = directPaths.scheduler.now();
    if (pausedAt - grantedAt >= WORTHWHILE_MILLIS && ending.isOpen()) {
      pauseMillis = SHORTEST_PAUSE_MILLIS;
    } else {
      pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis);
      directPaths.rate.onFailed();
    }
    ending.end();
    reviewSoonInTests(2);
  }

  /** Takes a client's reason for leaving paths that have ended already. */
  void explain(String reason) {
    lastEnd = "".equals(lastEnd) ? reason : lastEnd;
  }

  /** Housekeeping, about once a second. */
  void tick() {
    if (handOver != null) {
      handOver.tick();
    }
    // A message that waits for a sync is counted as ordinary before it is counted as arrived.
    hadOthers = others > mostOthers;
    mostOthers = Math.max(mostOthers, others);
    steadyTicks = ordinary >= STEADY_MESSAGES && !hadOthers ? steadyTicks + 1 : 0;
    if (grant != null) {
      grant.tick();
    } else if (steadyTicks >= STEADY_TICKS && !isPaused()) {
      grantIfPossible();
    } else {
      reviewSoonInTests(0);
    }
    ordinary = 0;
    ordinaryBytes = 0;
  }

  private boolean isPaused() {
    long since = directPaths.scheduler.now() - pausedAt;
    return since >= 0 && since < pauseMillis;
  }

  private void reviewSoonInTests(int millis) {
    if (directPaths.isEager() && hasHadPeer && !isReviewDue && grant == null) {
      isReviewDue = true;
      directPaths.scheduler.at(
          directPaths.scheduler.now() + millis + directPaths.randomMillis(5),
          () -> {
            isReviewDue = false;
            if (grant == null && !producers.isEmpty()) {
              grantIfPossible();
            }
          });
    }
  }

  /** The routes that would get paths. An unused one gets none, and ends the grant if it sends. */
  private List<PathProducer> senders() {
    return producers.stream()
        .filter(each -> each.peer != null && (each.longest > 0 || directPaths.isEager()))
        .toList();
  }

  private PathSize sizeFor(List<PathProducer> senders) {
    int longest = senders.stream().mapToInt(each -> each.longest).max().orElse(0);
    int least = ordinaryBytes >= STREAM_BYTES * senders.size() ? STREAM_RING : RING;
    return PathSize.of(
        longest, directPaths.isEager() ? TEST_RING : least, directPaths.maxMessageSize);
  }

  private void grantIfPossible() {
    if (obstacle() != null || !(directPaths.isEager() || directPaths.rate.tryTake())) {
      return;
    }
    List<PathProducer> senders = senders();
    PathGrant made =
        Objects.requireNonNull(senders.get(0).peer).isLinked()
            ? new LinkedGrant(this, senders, consumers(), sizeFor(senders))
            : new SharedGrant(this, senders, consumers(), sizeFor(senders));
    grant = made;
    grantedAt = directPaths.scheduler.now();
    made.start();
    long life = directPaths.randomMillis(1 << directPaths.randomMillis(9));
    if (life > 0) {
      directPaths.scheduler.at(grantedAt + life, () -> made.fence("a test has revoked its paths"));
    }
  }

  /** What rules direct paths out for now, whatever the traffic, or null. */
  private @Nullable String obstacle() {
    List<PathProducer> senders = senders();
    String own = whyNot(senders.size());
    if (own != null) {
      return own;
    } else if (handOver != null) {
      return "a producer has yet to hand over its last paths";
    }
    if (senders.isEmpty()) {
      return producers.stream().anyMatch(each -> each.peer != null)
          ? "its messages need the node"
          : "its producers " + DirectPaths.UNREACHABLE;
    }
    String ofParties = directPaths.whyNot(senders, consumers(), sizeFor(senders), isBroadcast());
    if (ofParties == null && senders.stream().anyMatch(each -> hasTwoRoutes(each.peer))) {
      return TWO_NAMES;
    }
    return ofParties == null && hasBacklog() ? "it has a backlog" : ofParties;
  }

  /** The paths that the destination's own figures leave out, freshly measured. */
  final List<? extends DirectPath> measure() {
    if (handOver != null) {
      return handOver.paths();
    }
    return grant == null ? List.of() : grant.measure();
  }

  @Override
  public NodeSnapshot.Paths describe(long earlier) {
    List<? extends DirectPath> paths = measure();
    int open = handOver == null ? paths.size() : 0;
    return new NodeSnapshot.Paths(open, earlier + sent(paths), open == 0 ? whyNone() : "");
  }

  private String whyNone() {
    if (grant != null) {
      return "its paths are being opened";
    }
    String obstacle = obstacle();
    if (obstacle != null) {
      return obstacle;
    } else if (hadOthers) {
      return "some of its messages need the node, or come from a producer that cannot have a path";
    } else if (steadyTicks >= STEADY_TICKS && lastEnd == null) {
      return "other destinations are getting paths first";
    } else if (steadyTicks > 0 && lastEnd != null) {
      return "its last grant of paths ended, because "
          + (lastEnd.isEmpty() ? "a client left them" : lastEnd);
    }
    return "it has not had "
        + STEADY_MESSAGES
        + " messages a second for "
        + STEADY_TICKS
        + " seconds";
  }
}

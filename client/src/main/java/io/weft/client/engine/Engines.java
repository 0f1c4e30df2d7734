package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.client.ConnectionCounters.Count;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Lag;
import io.weft.core.protocol.Request;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The engines of one connection: one for each partition that it has used. They lose their links one
 * by one, but fail only together. Its caller holds the connection's lock.
 */
public final class Engines {
  /** The partition that has the client ids and the temporary destinations. */
  public static final int FIRST_PARTITION = 0;

  final Relocations relocations = new Relocations();

  /** The consumers and browsers that are open. */
  int openGroups;

  private final Engine first;

  /** An array, since each turn of the I/O loop goes through it. */
  private Engine[] all;

  private Consumer<Engine> onAdded = engine -> {};
  private int partitions = 1;
  private String clientId = "";
  private long transactionsAcross;
  private boolean isFailureKnown;

  /**
   * The first exception thrown for the failure; null if there is none, or the application never saw
   * it.
   */
  private @Nullable ClientException thrownFailure;

  Engines(Engine first) {
    this.first = first;
    all = new Engine[] {first};
  }

  /** Sets who is told of each further engine, which has no link yet. */
  public void onAdded(Consumer<Engine> listener) {
    onAdded = listener;
  }

  /** The engine that opened the connection, in whichever partition answered. */
  public Engine first() {
    return first;
  }

  public List<Engine> all() {
    return List.of(all);
  }

  /** How many partitions the node has, as far as it has said. */
  public int partitions() {
    return partitions;
  }

  public boolean hasSeveralPartitions() {
    return partitions > 1;
  }

  void onPartitions(int count) {
    if (count > partitions) {
      partitions = count;
      relocations.suspectAll();
    }
  }

  /** Returns a partition's engine, and has it dialled if it is new or dormant. */
  public Engine of(int partition) {
    for (Engine engine : all) {
      if (engine.partition() == partition) {
        engine.demand();
        return engine;
      }
    }
    Engine added = new Engine(first, partition);
    added.connectionState.adopt(clientId);
    all = Arrays.copyOf(all, all.length + 1);
    all[all.length - 1] = added;
    if (first.failure() == null) {
      onAdded.accept(added);
    } else {
      added.end(first.failure());
    }
    return added;
  }

  /** An engine that is up, the first partition's if possible, or null. */
  public @Nullable Engine findUp() {
    Engine found = null;
    for (Engine engine : all) {
      if (engine.isUp() && (found == null || engine.partition() == FIRST_PARTITION)) {
        found = engine;
      }
    }
    return found;
  }

  public boolean isAnyOtherUp(Engine engine) {
    return Stream.of(all).anyMatch(other -> other != engine && other.isUp());
  }

  /** Whether the connection has no link at all, or lacks one to a partition that it is using. */
  public boolean isHeldUp() {
    return findUp() == null || Stream.of(all).anyMatch(Engine::isMissed);
  }

  /** The partitions for a name if they are certain without asking the node, and otherwise null. */
  public @Nullable List<Integer> knownPlace(Request.Locating request) {
    if (!hasSeveralPartitions()) {
      return List.of(first.partition());
    }
    return request instanceof Request.Locate locate && locate.name().isTemporary()
        ? List.of(FIRST_PARTITION)
        : null;
  }

  /** A number that changes whenever a name that has been located may have other partitions. */
  public long placementVersion() {
    return relocations.version();
  }

  /**
   * Applies {@code maxConsumers} to the whole connection, since each partition counts only its own.
   */
  public void checkRoomForConsumer() throws ClientException {
    int most = first.parameters().limits().consumers();
    if (hasSeveralPartitions() && openGroups >= most) {
      throw new ClientException(
          ErrorCode.LIMIT, "A connection can have at most " + most + " consumers (maxConsumers)");
    }
  }

  /** Passes on a client id that the first partition has granted. */
  void shareClientId(String granted) {
    clientId = granted;
    for (Engine engine : all) {
      engine.connectionState.adopt(granted);
    }
  }

  /** Numbers a local transaction across partitions. */
  public long nextTransactionAcross() {
    return ++transactionsAcross;
  }

  /**
   * Stops dialling for an engine. That fails the connection if it would lose something there, or is
   * trying no other partition; otherwise the engine becomes dormant.
   */
  public void giveUp(Engine engine, Failure why) {
    if (engine.hasState() || Stream.of(all).allMatch(each -> each == engine || each.isDormant())) {
      fail(why);
    } else {
      engine.makeDormant(why);
    }
  }

  void fail(Failure why) {
    for (Engine engine : all) {
      engine.end(why);
    }
  }

  void onThrown(ClientException exception) {
    thrownFailure = Objects.requireNonNullElse(thrownFailure, exception);
  }

  /**
   * Records that the application's exception listener is being told of a failure, which may be the
   * connection's.
   */
  public void onReported(Failure reported) {
    isFailureKnown |= reported.equals(first.failure());
  }

  /**
   * Records that an exception will not reach the application, and so does not count as reporting
   * the failure. Call before releasing the lock under which it was thrown.
   */
  @SuppressWarnings("ReferenceEquality") // Each caller gets an exception of its own.
  public void onIntercepted(ClientException exception) {
    if (exception == thrownFailure) {
      thrownFailure = null;
    }
  }

  /**
   * Returns how many accepted messages the node may lack without the application having been told.
   * Call it once, when the connection closes.
   */
  public long takeUnconfirmed() {
    long count = Stream.of(all).mapToLong(Engine::takeUnconfirmed).sum();
    return isFailureKnown || thrownFailure != null ? 0 : count;
  }

  /**
   * Whether every session has closed, which implies that none has an unconfirmed send. A partition
   * in which a closed session had left nothing need not have answered.
   */
  public boolean hasNoSessions() {
    return Stream.of(all)
        .allMatch(engine -> engine.sendStreams.all().stream().allMatch(SendStream::isDismissed));
  }

  /**
   * Asks each partition for its subscribers' lags. The result turns true once all have answered.
   */
  public BooleanSupplier refreshLags() {
    return PendingCall.allDone(Stream.of(all).map(engine -> engine.lags.refresh()).toList());
  }

  /** Worst first: this connection's subscribers that lag at all, and others that are behind. */
  public List<Lag> lags() {
    return all.length == 1
        ? first.lags.latest()
        : Stream.of(all)
            .flatMap(engine -> engine.lags.latest().stream())
            .sorted(Comparator.comparingLong(Lag::bytes).reversed())
            .toList();
  }

  void onLags() {
    List<Lag> own = lags().stream().filter(Lag::own).toList();
    first.counts.set(Count.LAG_MESSAGES, own.stream().mapToLong(Lag::messages).max().orElse(0));
    first.counts.set(Count.LAG_BYTES, own.stream().mapToLong(Lag::bytes).max().orElse(0));
    first.counts.set(Count.LAG_MILLIS, own.stream().mapToLong(Lag::millis).max().orElse(0));
  }

  // What follows does for all engines what the method of that name does for one.

  public boolean poll() {
    boolean worked = false;
    for (Engine engine : all) {
      worked |= engine.poll();
    }
    return worked;
  }

  public boolean flush() {
    boolean moved = false;
    for (Engine engine : all) {
      moved |= engine.flush();
    }
    return moved;
  }

  public void flushAll() {
    for (Engine engine : all) {
      engine.flushAll();
    }
  }

  public void arm() {
    for (Engine engine : all) {
      engine.arm();
    }
  }

  public void disarm() {
    for (Engine engine : all) {
      engine.disarm();
    }
  }

  public void tick() {
    for (Engine engine : all) {
      engine.tick();
    }
  }

  public int pending() {
    int pending = 0;
    for (Engine engine : all) {
      pending += engine.pending();
    }
    return pending;
  }

  public long signsOfLife() {
    return Stream.of(all).mapToLong(Engine::signsOfLife).sum();
  }

  public long nanosUntilAlarm(long now) {
    long nanos = Long.MAX_VALUE;
    for (Engine engine : all) {
      nanos = Math.min(nanos, engine.inboxes.nanosUntilAlarm(now));
    }
    return nanos;
  }

  public boolean hasLink() {
    for (Engine engine : all) {
      if (engine.link() != null) {
        return true;
      }
    }
    return false;
  }

  public boolean needsDial() {
    for (Engine engine : all) {
      if (engine.needsDial()) {
        return true;
      }
    }
    return false;
  }

  public boolean needsArming() {
    for (Engine engine : all) {
      if (engine.needsArming()) {
        return true;
      }
    }
    return false;
  }

  public boolean isBlocked() {
    for (Engine engine : all) {
      if (engine.isBlocked()) {
        return true;
      }
    }
    return false;
  }

  public boolean isUnfinished() {
    for (Engine engine : all) {
      if (engine.isUnfinished()) {
        return true;
      }
    }
    return false;
  }

  public boolean hasAwaitingRingView() {
    for (Engine engine : all) {
      if (engine.inboxes.hasAwaitingRingView()) {
        return true;
      }
    }
    return false;
  }
}

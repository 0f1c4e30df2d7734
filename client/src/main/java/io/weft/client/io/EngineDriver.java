package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.client.Provider;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.Failure;
import io.weft.client.engine.FeedInbox;
import io.weft.client.engine.Offloader;
import io.weft.client.engine.PendingCall;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Makes a connection's engines usable from many threads. It has the one lock that guards both the
 * engines and the sessions above it, and provides the blocking waits. Time, chance and threads come
 * from here too, so that a simulation can stand in for them. Unless a method says otherwise, its
 * caller holds the lock.
 */
public abstract class EngineDriver implements Offloader {
  protected final Engine engine;
  protected final Engines engines;
  private final PartitionFinder finder;

  /**
   * The value of {@link Engines#signsOfLife} when closing last timed out waiting for the node, or
   * -1.
   */
  private long silentSince = -1;

  private int awaitingListeners;

  protected EngineDriver(Engine engine) {
    this.engine = engine;
    engines = engine.engines();
    finder = new PartitionFinder(this, engines);
    engine.setOffloader(this);
  }

  /** The first engine. Its failure is the connection's. Needs no lock. */
  public final Engine engine() {
    return engine;
  }

  /** Needs no lock. */
  public final Engines engines() {
    return engines;
  }

  /** Needs no lock. */
  public final PartitionFinder finder() {
    return finder;
  }

  /** Needs no lock. */
  public final Settings settings() {
    return engine.settings();
  }

  public abstract void lock();

  public abstract void unlock();

  /** A random number, to name a session. */
  public abstract long randomName();

  /** The time of day. */
  public abstract long millis();

  /** The time of day for a send, which in a burst may be a few milliseconds old. */
  public abstract long roughMillis();

  public abstract Deadline deadline(long millis);

  /** Starts a thread, which takes the lock itself. */
  public abstract Thread spawn(String name, boolean isDaemon, Runnable work);

  @Override
  public <T> void offload(Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    spawn(
        "weft-paths",
        true,
        () -> {
          Runnable rest = Offloader.complete(job, onDone, onFailure);
          lock();
          try {
            rest.run();
            signal();
          } finally {
            unlock();
          }
        });
  }

  /** Waits briefly for a spawned thread to end. The caller does not hold the lock. */
  public abstract void join(Thread thread);

  /**
   * Sets the listener for the connection's failure. It runs on the I/O thread, without the lock.
   */
  public abstract void onFailure(Consumer<Failure> listener);

  /** Wakes the threads whose conditions now hold, and sends what the caller has written. */
  public abstract void signal();

  /** Wakes the threads whose conditions now hold. */
  public abstract void wakeWaiters();

  /**
   * Opens a view of the ring that a plain subscriber has been offered, if any, so that it reads the
   * ring directly. Releases the lock meanwhile.
   */
  public abstract void viewRing(FeedInbox inbox);

  /** Sends everything now. */
  public abstract void flush();

  /**
   * Sends pending frames now, unless they are being batched. Otherwise the I/O thread sends them,
   * and any acknowledgements, shortly.
   */
  public abstract void flushLazily();

  /**
   * Sends a message that has just been encoded, either now or in a batch with those that follow.
   */
  public abstract void sent(int pendingBefore);

  /**
   * Waits for a condition, which any thread may test under the lock.
   *
   * @return false if the deadline passes first
   * @throws ClientException if the thread is interrupted, whose flag is kept
   */
  public abstract boolean await(BooleanSupplier condition, Deadline deadline)
      throws ClientException;

  /**
   * Like {@link #await(BooleanSupplier, Deadline)}, but an interrupt does not end the wait; the
   * thread's flag is kept.
   */
  public abstract boolean awaitUninterruptibly(BooleanSupplier condition, Deadline deadline);

  /**
   * Waits for a consumer's next message, as {@code waitStrategy} says.
   *
   * @return false if the deadline passes or the thread is interrupted first; the flag is kept
   */
  public abstract boolean awaitMessage(BooleanSupplier condition, Deadline deadline);

  /**
   * Waits uninterruptibly for a reply that follows a disk sync. It spins first if the previous such
   * wait was short.
   */
  public abstract boolean awaitSync(BooleanSupplier condition, Deadline deadline);

  /**
   * Sends {@code Goodbye} if the link is up, and frees everything. The caller does not hold the
   * lock.
   *
   * @return how many messages may have been lost without the application's knowing
   */
  public abstract long close();

  /** Needs no lock. The thread's flag is kept. */
  public static void checkNotInterrupted() throws ClientException {
    if (Thread.currentThread().isInterrupted()) {
      throw new ClientException(null, "Interrupted while waiting", new InterruptedException());
    }
  }

  /** Waits uninterruptibly for a condition that a message listener's return may make true. */
  public final void awaitListeners(BooleanSupplier condition) {
    awaitingListeners++;
    try {
      awaitUninterruptibly(condition, Deadline.NEVER);
    } finally {
      awaitingListeners--;
    }
  }

  public final boolean isAwaitingListeners() {
    return awaitingListeners > 0;
  }

  /** Waits until a condition holds, or throws because the connection has failed first. */
  public final void awaitAlive(BooleanSupplier condition) throws ClientException {
    awaitUninterruptibly(
        () -> condition.getAsBoolean() || engine.failure() != null, Deadline.NEVER);
    if (!condition.getAsBoolean()) {
      engine.checkAlive();
    }
  }

  /**
   * Waits for a condition that needs an engine's link. Throws if dialling for it is given up first.
   */
  public final void awaitAlive(Engine needed, BooleanSupplier condition) throws ClientException {
    if (!condition.getAsBoolean()) {
      needed.demand();
      awaitAlive(() -> condition.getAsBoolean() || needed.isDormant());
      if (!condition.getAsBoolean()) {
        needed.checkReachable();
      }
    }
  }

  /**
   * Waits until a call is done. Heartbeats and the limit on reconnecting bound the wait; an
   * interrupt does not end it, since the call's effect would be unknown.
   */
  public final PendingCall settle(PendingCall call) throws ClientException {
    awaitAlive(call::isDone);
    return call;
  }

  public final Reply await(PendingCall call) throws ClientException {
    if (settle(call).hasFailedWith(ErrorCode.LINK_LOST)) {
      engine.checkAlive();
    }
    return call.get();
  }

  /** Makes a call, and waits until it is done. */
  public interface Attempt {
    PendingCall make() throws ClientException;
  }

  /** Repeats an attempt while the node's disk is full, for up to {@code diskFullTimeout}. */
  public final PendingCall whileDiskIsFull(Attempt attempt) throws ClientException {
    PendingCall call = attempt.make();
    Deadline deadline = Deadline.NEVER;
    while (call.hasFailedWith(ErrorCode.DISK_FULL)) {
      deadline =
          deadline == Deadline.NEVER
              ? deadline(engine.settings().get(ClientSettings.DISK_FULL_TIMEOUT))
              : deadline;
      if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
        break;
      }
      awaitUninterruptibly(() -> engine.failure() != null, deadline(200));
      call = attempt.make();
    }
    return call;
  }

  /** Waits for a condition during closing, but gives up once the node shows no sign of life. */
  public final boolean awaitBriefly(BooleanSupplier condition) {
    BooleanSupplier over = () -> condition.getAsBoolean() || engine.failure() != null;
    if (engines.hasSeveralPartitions() && engines.findUp() != null) {
      // The partition that was silent may not be the one that is needed now.
      silentSince = -1;
    }
    for (int rounds = 0;
        silentSince != engines.signsOfLife() && (rounds < 2 || engines.isBlocked());
        rounds++) {
      long before = engines.signsOfLife();
      if (awaitUninterruptibly(over, deadline(Provider.PATIENCE_MILLIS))) {
        break;
      }
      silentSince = before;
    }
    return condition.getAsBoolean();
  }

  /**
   * Makes a call on the current link and returns its answer, or throws its refusal. Takes the lock.
   */
  public final Reply call(Request request) throws ClientException {
    lock();
    try {
      return await(engine.call(request));
    } finally {
      unlock();
    }
  }

  /** Like {@link #call(Request)}, in a partition, for whose link it waits first. Takes the lock. */
  public final Reply call(int partition, Request request) throws ClientException {
    lock();
    try {
      return await(finder.reach(partition, PartitionFinder.PATIENT).call(request));
    } finally {
      unlock();
    }
  }

  /** Returns the partitions that a name is in. With only one it makes no call. Takes the lock. */
  public final List<Integer> locate(Request.Locating request) throws ClientException {
    lock();
    try {
      return finder.locate(request, PartitionFinder.PATIENT);
    } finally {
      unlock();
    }
  }

  /** How many partitions the node has. Takes the lock. */
  public final int partitions() {
    lock();
    try {
      return engines.partitions();
    } finally {
      unlock();
    }
  }
}

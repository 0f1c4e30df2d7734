package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.client.engine.Engine;
import io.weft.client.engine.Engines;
import io.weft.client.engine.PendingCall;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Finds the partitions that a name is in, and waits for links to them. It waits only through the
 * driver, and needs the lock.
 */
public final class PartitionFinder {
  /** For a caller that waits as long as reconnecting may take. */
  public static final Check PATIENT = () -> {};

  private static final long CHECK_MILLIS = 100;
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  /** While no link is up, so many partitions are dialled, one after another, to find one to ask. */
  private static final int ENGINES_TO_ASK = 3;

  private final EngineDriver driver;
  private final Engines engines;

  /** Runs now and then during a wait, and ends it by throwing. */
  public interface Check {
    void run() throws ClientException;
  }

  PartitionFinder(EngineDriver driver, Engines engines) {
    this.driver = driver;
    this.engines = engines;
  }

  /** Returns at least one partition. With only one in the node, it makes no call. */
  public List<Integer> locate(Request.Locating request, Check check) throws ClientException {
    List<Integer> known = engines.knownPlace(request);
    if (known != null) {
      return known;
    }
    PendingCall call = askAny(request, check);
    if (call.hasFailedWith(ErrorCode.UNSUPPORTED)) {
      // The connection has failed over to a node of an earlier release.
      return List.of(Engines.FIRST_PARTITION);
    } else if (call.get() instanceof Reply.Located located && !located.partitions().isEmpty()) {
      return located.partitions();
    }
    throw new ClientException(null, "The node has named no partition for " + request);
  }

  /**
   * Makes a call that any partition answers and that is safe to repeat. While a partition that the
   * answer needs is unavailable, it is repeated for as long as a lost link would be redialled.
   */
  public PendingCall askAny(Request request, Check check) throws ClientException {
    Deadline deadline = null;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      PendingCall call = awaitAnyUp(check).call(request);
      await(call::isDone, check);
      if (call.hasFailedWith(ErrorCode.UNAVAILABLE)) {
        deadline = deadline == null ? retryDeadline() : deadline;
        if (deadline.hasPassed()) {
          return call;
        }
        driver.awaitUninterruptibly(this::hasFailed, driver.deadline(pause));
      } else if (!call.hasFailedWith(ErrorCode.LINK_LOST)) {
        return call;
      }
      check.run();
    }
  }

  private Deadline retryDeadline() {
    Settings settings = driver.settings();
    boolean isEndless =
        settings.isGiven(ClientSettings.RECONNECT_ATTEMPTS)
            && settings.get(ClientSettings.RECONNECT_ATTEMPTS) < 0
            && !settings.isGiven(ClientSettings.RECONNECT_TIMEOUT);
    return isEndless
        ? Deadline.NEVER
        : driver.deadline(settings.get(ClientSettings.RECONNECT_TIMEOUT));
  }

  /** Returns an engine that is up, the first partition's if possible. */
  public Engine awaitAnyUp(Check check) throws ClientException {
    Engine up = engines.findUp();
    for (int next = 0; up == null; up = engines.findUp()) {
      engines.first().checkAlive();
      if (!driver.awaitUninterruptibly(
          () -> engines.findUp() != null || hasFailed(), driver.deadline(CHECK_MILLIS))) {
        check.run();
        // The partitions that the connection has used so far may be the only ones that are down.
        if (next < Math.min(ENGINES_TO_ASK, engines.partitions())) {
          engines.of(next++);
        }
      }
    }
    return up;
  }

  /** Returns a partition's engine once it is up, or throws if dialling it is given up. */
  public Engine reach(int partition, Check check) throws ClientException {
    Engine engine = engines.of(partition);
    await(() -> engine.isUp() || engine.isDormant(), check);
    engine.checkReachable();
    return engine;
  }

  /** Like {@link #reach}, but an engine that has been up before is returned at once. */
  public Engine open(int partition, Check check) throws ClientException {
    Engine engine = engines.of(partition);
    return engine.hasOpened() ? engine : reach(partition, check);
  }

  private boolean hasFailed() {
    return engines.first().failure() != null;
  }

  private void await(BooleanSupplier condition, Check check) throws ClientException {
    while (!driver.awaitUninterruptibly(
        () -> condition.getAsBoolean() || hasFailed(), driver.deadline(CHECK_MILLIS))) {
      check.run();
    }
    engines.first().checkAlive();
  }
}

package io.weft.client.io;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Counts the remaining rounds of connection attempts, and computes the waits between them:
 * exponential backoff with jitter.
 */
public final class RetryBackoff {
  /** Grows the wait slowly, so that a leader is found soon after even a long election. */
  private static final double ELECTION_MULTIPLIER = 1.1;

  private static final long REACH_MILLIS = 500;

  /** How long a JVM keeps a name's address by default. A library cannot bypass that DNS cache. */
  private static final long NAME_CACHE_MILLIS = 30_000;

  private final Deadline deadline;
  private final long rounds;
  private final Settings settings;
  private final RandomGenerator jitter;
  private long made;

  /** The deadline for the replicas to elect a leader; null until that wait has begun. */
  private @Nullable Deadline election;

  private int leaderlessRounds;
  private boolean awaitsLeader;

  private RetryBackoff(Settings settings, long rounds, Deadline deadline, RandomGenerator jitter) {
    this.jitter = jitter;
    this.settings = settings;
    this.rounds = rounds < 0 ? Long.MAX_VALUE : rounds;
    this.deadline = deadline;
  }

  static RetryBackoff forFirstLink(Settings settings) {
    return forFirstLink(settings, new SplittableRandom());
  }

  public static RetryBackoff forFirstLink(Settings settings, RandomGenerator jitter) {
    long rounds = settings.get(ClientSettings.INITIAL_CONNECT_ATTEMPTS);
    return new RetryBackoff(settings, rounds == 0 ? 1 : rounds, Deadline.NEVER, jitter);
  }

  /**
   * The backoff for reconnecting. With {@code canMove}, the default timeout is extended by the time
   * for which the DNS cache may still return a host's former address.
   */
  static RetryBackoff forLostLink(Settings settings, boolean canMove) {
    boolean given = settings.isGiven(ClientSettings.RECONNECT_TIMEOUT);
    boolean timed = given || !settings.isGiven(ClientSettings.RECONNECT_ATTEMPTS);
    long millis =
        settings.get(ClientSettings.RECONNECT_TIMEOUT)
            + (canMove && !given ? NAME_CACHE_MILLIS : 0);
    return new RetryBackoff(
        settings,
        settings.get(ClientSettings.RECONNECT_ATTEMPTS),
        timed ? Deadline.afterMillis(millis) : Deadline.NEVER,
        new SplittableRandom());
  }

  /**
   * The backoff for a link to a further partition. It is that for reconnecting, but allows one
   * round even where reconnecting is turned off.
   */
  static RetryBackoff forFurtherLink(Settings settings) {
    RetryBackoff lost = forLostLink(settings, false);
    long millis =
        Math.max(lost.deadline.remainingMillis(), settings.get(ClientSettings.CONNECT_TIMEOUT));
    return new RetryBackoff(
        settings, Math.max(1, lost.rounds), Deadline.afterMillis(millis), lost.jitter);
  }

  public boolean hasNext() {
    return (awaitsLeader || made < rounds) && !isOutOfTime();
  }

  /**
   * Records that the last round reached replicas but no leader. For up to {@code reconnectTimeout},
   * such rounds do not count against the limit on attempts.
   */
  void awaitLeader() {
    if (election == null) {
      election = Deadline.afterMillis(settings.get(ClientSettings.RECONNECT_TIMEOUT));
    }
    awaitsLeader = !election.hasPassed();
  }

  /**
   * How long to wait for a replica to answer the hello, so that a dead replica does not delay
   * finding the leader.
   */
  long reachMillis() {
    return REACH_MILLIS + 100 * (made + leaderlessRounds);
  }

  boolean isOutOfTime() {
    return deadline.hasPassed();
  }

  long made() {
    return made + leaderlessRounds;
  }

  /** Starts a round, and returns the milliseconds to wait before it. */
  public long next() {
    if (awaitsLeader) {
      awaitsLeader = false;
      return pause(Math.pow(ELECTION_MULTIPLIER, leaderlessRounds++));
    }
    if (made++ == 0) {
      return 0;
    }
    return pause(Math.pow(settings.get(ClientSettings.RETRY_INTERVAL_MULTIPLIER), made - 2.0));
  }

  private long pause(double growth) {
    long first = settings.get(ClientSettings.RETRY_INTERVAL);
    double longest = (double) Math.max(first, settings.get(ClientSettings.MAX_RETRY_INTERVAL));
    double full = Math.min(longest, first * growth);
    return Math.min(deadline.remainingMillis(), (long) (full * jitter.nextDouble(0.5, 1)));
  }

  /** The settings for one dial, which may not outlast the deadline. */
  Settings settingsForDial() {
    long millis = Math.max(100, deadline.remainingMillis());
    return millis < settings.get(ClientSettings.CONNECT_TIMEOUT)
        ? settings.with(ClientSettings.CONNECT_TIMEOUT, Long.toString(millis))
        : settings;
  }
}

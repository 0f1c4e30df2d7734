package io.weft.jms.client;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The rounds of connecting that are left, and the waits between them: exponential, with jitter. */
public final class Retries {
  private final Deadline deadline;
  private final long rounds;
  private final Settings settings;
  private final RandomGenerator jitter;
  private long made;

  private Retries(Settings settings, long rounds, Deadline deadline, RandomGenerator jitter) {
    this.jitter = jitter;
    this.settings = settings;
    this.rounds = rounds < 0 ? Long.MAX_VALUE : rounds;
    this.deadline = deadline;
  }

  static Retries forFirstLink(Settings settings) {
    return forFirstLink(settings, new SplittableRandom());
  }

  public static Retries forFirstLink(Settings settings, RandomGenerator jitter) {
    long rounds = settings.get(ClientSettings.INITIAL_CONNECT_ATTEMPTS);
    return new Retries(settings, rounds == 0 ? 1 : rounds, Deadline.NEVER, jitter);
  }

  static Retries forLostLink(Settings settings) {
    boolean timed =
        settings.isGiven(ClientSettings.RECONNECT_TIMEOUT)
            || !settings.isGiven(ClientSettings.RECONNECT_ATTEMPTS);
    return new Retries(
        settings,
        settings.get(ClientSettings.RECONNECT_ATTEMPTS),
        timed
            ? Deadline.afterMillis(settings.get(ClientSettings.RECONNECT_TIMEOUT))
            : Deadline.NEVER,
        new SplittableRandom());
  }

  public boolean hasNext() {
    return made < rounds && !isOutOfTime();
  }

  boolean isOutOfTime() {
    return deadline.hasPassed();
  }

  long made() {
    return made;
  }

  /** Starts a round, and returns the milliseconds to wait before it. */
  public long next() {
    if (made++ == 0) {
      return 0;
    }
    long first = settings.get(ClientSettings.RETRY_INTERVAL);
    double full =
        Math.min(
            (double) Math.max(first, settings.get(ClientSettings.MAX_RETRY_INTERVAL)),
            first * Math.pow(settings.get(ClientSettings.RETRY_INTERVAL_MULTIPLIER), made - 2.0));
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

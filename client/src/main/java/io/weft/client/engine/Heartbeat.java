package io.weft.client.engine;

import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Detects a frozen node, a broken network, or a disk that does not answer. It counts ticks and not
 * time, so that a pause of this process is not held against the node.
 */
final class Heartbeat {
  /**
   * The silence limit for a replica. By then the others have elected a leader in place of a dead
   * one.
   */
  private static final long REPLICA_SILENCE_MILLIS = 2000;

  /**
   * A link counts as moving if the node was heard within so many ticks. A node that is reading a
   * slow link sends {@code Reply.Queued} about once a second.
   */
  private static final long LATELY_TICKS = 4;

  private final long nodeSilenceLimit;
  private final long replicaSilenceLimit;
  private final long callLimit;
  private long silenceLimit;
  private long silent;

  /** Like {@link #silent}, but also ended by what the same link carries for other partitions. */
  private long silentProcess;

  private long signsOfProcess;
  private long sincePing;
  private long patientTicks;
  private int unansweredPings;
  private boolean uploading;

  Heartbeat(Settings settings) {
    nodeSilenceLimit = Engine.ticks(settings.get(ClientSettings.CONNECTION_TTL));
    replicaSilenceLimit =
        settings.isGiven(ClientSettings.CONNECTION_TTL)
            ? nodeSilenceLimit
            : Engine.ticks(REPLICA_SILENCE_MILLIS);
    silenceLimit = nodeSilenceLimit;
    callLimit = Engine.ticks(settings.get(ClientSettings.CALL_TIMEOUT));
  }

  void onLink(boolean isReplica) {
    silenceLimit = isReplica ? replicaSilenceLimit : nodeSilenceLimit;
    onHeard();
  }

  void onHeard() {
    silent = 0;
    silentProcess = 0;
  }

  /**
   * Called when the node shows that it is reading a backlog. It is alive, though its replies may be
   * far behind.
   */
  void onUploaded() {
    onHeard();
    uploading = true;
  }

  /**
   * Takes {@link io.weft.core.transport.ClientLink#signsOfProcess}. While that rises, silence does
   * not end the link, and a partition that is stuck runs into {@code callTimeout} instead.
   */
  void noteProcess(long signs) {
    silentProcess = signs == signsOfProcess ? silentProcess : 0;
    signsOfProcess = signs;
  }

  /** The clock by which calls time out: the ticks in which the node could have answered. */
  long now() {
    return patientTicks;
  }

  void onPingSent() {
    unansweredPings++;
  }

  /** Called when a ping is answered, or its link is lost. */
  void onPingEnded() {
    unansweredPings--;
  }

  /**
   * Returns why the link counts as lost, or null. Calls do not age while the link moves but has a
   * backlog, which an unanswered ping shows: a node answers one as soon as it reads it.
   */
  @Nullable String tick(PendingCalls calls, boolean isLinkFull) {
    boolean isSlow = (isLinkFull || unansweredPings > 0) && silent < LATELY_TICKS;
    patientTicks += uploading || isSlow ? 0 : 1;
    uploading = false;
    silent++;
    if (++silentProcess > silenceLimit) {
      return silenceLimit == nodeSilenceLimit
          ? "it was silent for longer than connectionTTL"
          : "it was silent for 2 s, the limit for a replica unless connectionTTL is given";
    }
    return calls.hasAnyFromBefore(patientTicks - callLimit)
        ? "it did not answer within callTimeout"
        : null;
  }

  boolean isPingDue() {
    sincePing = (sincePing + 1) % Math.max(1, silenceLimit / 3);
    return sincePing == 0;
  }
}

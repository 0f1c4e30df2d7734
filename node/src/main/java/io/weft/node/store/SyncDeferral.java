package io.weft.node.store;

/**
 * Decides whether changes that no client waits for should wait for the next sync that one does.
 *
 * <p>A session that commits across partitions visits them in turn, with a <em>step</em> in each: a
 * part's prepare, or the coordinator's commit. Between two steps a partition gets acknowledgements
 * and the part's commit. Syncs of their own would more than double the work of a transaction, and
 * the next step would wait behind them. Group commit cannot gather them, since it waits for only as
 * long as a sync takes, and the session is away for another partition's sync.
 *
 * <p>Whoever else asks for a sync ends the wait. Times are those of {@code Host.nanos}. For the
 * node's thread.
 */
final class SyncDeferral {
  /** The session is away for about one sync, and syncs vary. */
  private static final int SYNCS_AWAY = 4;

  private static final long LONGEST_NANOS = 20_000_000;

  /** The limit once a part has committed, since consumers get its messages only after the sync. */
  private static final long LONGEST_FOR_PART_NANOS = 5_000_000;

  private long requests;

  /** Whether no client waits for a sync, and the last that one did wait for was a step's. */
  private boolean isBetweenSteps;

  private long until;
  private long stepNanos;
  private long partCommittedAt;
  private boolean hasPartCommitted;

  /** Whether the last step came so soon after a part's commit that waiting for it would pay. */
  private boolean wasStepPrompt;

  /** Notes that a sync is asked for. */
  void onRequest() {
    requests++;
    isBetweenSteps = false;
  }

  /** Notes a step that is about to ask for its sync, and returns the number of that request. */
  long onStep(long now) {
    wasStepPrompt = hasPartCommitted && now - partCommittedAt < partNanos();
    hasPartCommitted = false;
    return requests + 1;
  }

  /** Begins the wait, unless a later request than the step's may still be waiting. */
  void onStepSynced(long request, long began, long now) {
    stepNanos = now - began;
    isBetweenSteps = request == requests;
    until = now + Math.min(SYNCS_AWAY * stepNanos, LONGEST_NANOS);
  }

  /**
   * Runs a part's commit, whose own requests wait for the next step if the last one was prompt. A
   * session that needs this commit's messages before it goes on is never prompt.
   */
  void commitPart(Runnable commit, long now) {
    boolean mayWait = isBetweenSteps && wasStepPrompt && !hasPartCommitted;
    commit.run();
    isBetweenSteps = mayWait;
    until = now + partNanos();
    partCommittedAt = now;
    hasPartCommitted = true;
  }

  private long partNanos() {
    return Math.min(stepNanos, LONGEST_FOR_PART_NANOS);
  }

  /** False if {@link #isDeferring} is false at any time, which spares reading the clock. */
  boolean isBetweenSteps() {
    return isBetweenSteps;
  }

  boolean isDeferring(long now) {
    return isBetweenSteps && now - until < 0;
  }
}

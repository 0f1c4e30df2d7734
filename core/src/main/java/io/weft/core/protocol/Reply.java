package io.weft.core.protocol;

import io.weft.core.codec.RecordCodec;
import java.util.List;

/** A node's answer to a call, or news that it sends unasked. */
public sealed interface Reply {
  RecordCodec<Reply> CODEC =
      new RecordCodec<>(
          List.of(
              Done.class,
              Failed.class,
              Opened.class,
              Subscribed.class,
              RouteClosed.class,
              SendRejected.class,
              ConsumerFailed.class,
              Disconnected.class,
              Taken.class,
              Stalled.class,
              Vote.class,
              InDoubt.class,
              XaFailed.class,
              BranchEnded.class,
              RingOffered.class,
              RingWithdrawn.class,
              Spilled.class,
              Skipped.class,
              Lags.class,
              Stat.class,
              Seen.class,
              Progress.class,
              Queued.class,
              Regrouping.class,
              NoRecord.class,
              Time.class));

  Reply DONE = new Done();

  record Done() implements Reply {}

  record Failed(ErrorCode problem, String reason) implements Reply {}

  /**
   * The node's terms.
   *
   * @param incarnation a random number that names this run of the node
   * @param journal a random number that names its journal, or 0 if it has none
   * @param user whom it takes the client for; empty on a node without users
   * @param millis the time of day by its clock
   */
  record Opened(
      long incarnation,
      long journal,
      int maxMessageSize,
      RedeliveryPolicy redelivery,
      ConnectionLimits limits,
      String user,
      long millis)
      implements Reply {
    public Opened forUser(String name, long now) {
      return new Opened(incarnation, journal, maxMessageSize, redelivery, limits, name, now);
    }

    /** Whether this node has what an earlier one had confirmed, and lets this user at it. */
    public boolean continues(Opened earlier) {
      return user.equals(earlier.user)
          && (incarnation == earlier.incarnation || (journal != 0 && journal == earlier.journal));
    }
  }

  /** The session's sends and commits up to here are safe, and none after them will be taken. */
  record Taken(long sequence) implements Reply {}

  /**
   * The node has no record of the session. Either it took nothing from it, or it has forgotten.
   *
   * @param forgottenUpTo it has forgotten no session that was lost later than this, by its clock
   */
  record NoRecord(long forgottenUpTo) implements Reply {}

  /** The time of day by the node's clock. */
  record Time(long millis) implements Reply {}

  /** News: the session's sends are dropped, from one that found no room on, until it resumes. */
  record Stalled(int session, String reason) implements Reply {}

  record Vote(int vote) implements Reply {}

  /** The prepared branches, and those that an operator has committed or rolled back. */
  record InDoubt(List<BranchId> xids, List<BranchId> committed, List<BranchId> rolledBack)
      implements Reply {}

  record XaFailed(int code, String reason) implements Reply {}

  /** News: a watched branch's outcome. It comes before the messages that a rollback frees. */
  record BranchEnded(BranchId xid, boolean committed) implements Reply {}

  /**
   * Where a subscription starts.
   *
   * @param ring names the log, within this run of the node
   * @param head the log's position, and {@code number} its next message's number, at this moment
   * @param since records accepted before this are not for the subscriber
   * @param descriptor how to find the ring; empty if the log must be fetched over the link
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Subscribed(
      long ring, long position, long head, long number, long since, int capacity, byte[] descriptor)
      implements Reply {}

  /** News for one plain subscriber. */
  sealed interface FeedNews extends Reply {
    int consumer();
  }

  /** It may read the ring from now on. */
  @SuppressWarnings("ArrayRecordComponent")
  record RingOffered(int consumer, byte[] descriptor) implements FeedNews {}

  /** It is to stop reading the ring, and say {@link Request.RingClosed}. */
  record RingWithdrawn(int consumer) implements FeedNews {}

  /** The ring has overtaken it, and what follows comes from the overflow. */
  record Spilled(int consumer) implements FeedNews {}

  /** The ring has overtaken it, and it goes on at this record. */
  record Skipped(int consumer, long position, long number) implements FeedNews {}

  /** The lags that concern a connection, worst first. */
  record Lags(List<Lag> lags) implements Reply {}

  /** The node's subscribers, worst first, and its process's metrics. */
  record Stat(List<Lag> subscribers, List<Figure> metrics) implements Reply {
    /** One metric. */
    public record Figure(String name, long value) {}
  }

  /** What the user who asked may see of the node. */
  record Seen(NodeSnapshot snapshot) implements Reply {}

  /**
   * What a purge, move or deletion has done so far, all of which is on the disk.
   *
   * @param held messages that were left because they are in someone's hands
   * @param declined messages that were left because they have no queue to go back to
   */
  record Progress(long taken, long held, long declined, boolean isOver, boolean isDeleted)
      implements Reply {}

  record Regrouping(boolean isOver) implements Reply {}

  /** News: the route's destination has been deleted. */
  record RouteClosed(int route) implements Reply {}

  /** News, ahead of the send's confirmation. */
  record SendRejected(int session, long sequence, Failed why) implements Reply {}

  /** News: the consumer will get nothing more. */
  record ConsumerFailed(int consumer, Failed why) implements Reply {}

  /**
   * News, each second: the node is there, but pings may be stuck behind messages. Those are
   * crossing a slow link, or are not being read until the node has memory for them.
   */
  record Queued() implements Reply {}

  /** News: the node is closing the link. */
  record Disconnected(String reason) implements Reply {}
}

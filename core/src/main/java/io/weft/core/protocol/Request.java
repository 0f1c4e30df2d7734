package io.weft.core.protocol;

import static java.util.Map.entry;

import io.weft.core.codec.Added;
import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import java.util.List;
import java.util.Map;

/** A client's call. The node takes calls in order. An empty selector selects everything. */
public sealed interface Request {
  RecordCodec<Request> CODEC =
      RecordCodec.extensible(
          Map.ofEntries(
              entry(1, Open.class),
              entry(2, ClaimClientId.class),
              entry(3, Goodbye.class),
              entry(4, CreateTemporary.class),
              entry(5, DeleteTemporary.class),
              entry(6, Unsubscribe.class),
              entry(7, OpenSession.class),
              entry(8, CloseSession.class),
              entry(9, Bind.class),
              entry(10, Unbind.class),
              entry(11, Commit.class),
              entry(12, Rollback.class),
              entry(13, DeadLetter.class),
              entry(14, Consume.class),
              entry(15, Join.class),
              entry(16, Subscribe.class),
              entry(17, WantNotices.class),
              entry(57, HearsNotices.class),
              entry(18, Drain.class),
              entry(19, GiveBack.class),
              entry(20, Settle.class),
              entry(21, Detach.class),
              entry(22, Release.class),
              entry(23, Resume.class),
              entry(24, Ping.class),
              entry(25, Sync.class),
              entry(26, XaStart.class),
              entry(27, XaEnd.class),
              entry(28, XaPrepare.class),
              entry(29, XaCommitAlone.class),
              entry(30, XaCommit.class),
              entry(31, XaRollback.class),
              entry(32, XaRecover.class),
              entry(33, RingClosed.class),
              entry(34, Lags.class),
              entry(35, GetSnapshot.class),
              entry(36, Find.class),
              entry(37, Purge.class),
              entry(38, Move.class),
              entry(39, Delete.class),
              entry(40, Proceed.class),
              entry(41, ChangeMembership.class),
              entry(42, XaDecide.class),
              entry(43, XaForget.class),
              entry(44, Seen.class),
              entry(45, Rewind.class),
              entry(46, LimitSize.class),
              entry(47, ProducerJoined.class),
              entry(48, ProducerLeft.class),
              entry(49, ConsumerJoined.class),
              entry(50, ConsumerLeft.class),
              entry(51, ProducerListens.class),
              entry(52, PathProgress.class),
              entry(53, PathReceipts.class),
              entry(54, ProducerRest.class),
              entry(55, HandOver.class),
              entry(56, ConsumerRest.class),
              entry(70, MoveLead.class),
              entry(90, GetMachines.class),
              entry(91, AddPartitions.class),
              entry(92, SetCopies.class),
              entry(93, PinLead.class),
              entry(94, UnpinLeads.class),
              entry(71, ReadBackup.class),
              entry(80, Locate.class),
              entry(81, LocateSubscription.class),
              entry(82, LocateExisting.class),
              entry(83, LocateBranch.class),
              entry(84, PreparePart.class),
              entry(85, CommitAcross.class),
              entry(86, FinishPart.class),
              entry(87, XaEnlist.class),
              entry(88, RollbackPart.class),
              entry(89, CheckShipped.class),
              entry(100, CutBackup.class),
              entry(101, FindTarget.class),
              entry(102, ListParts.class)));

  /** A call about sending. */
  sealed interface Sending extends Request {}

  /** A call about a transaction. */
  sealed interface Transacting extends Request {}

  /** A call about one branch of a global transaction. */
  sealed interface OfBranch extends Transacting {
    BranchId xid();
  }

  /**
   * An operator's call. All but {@link Find} and {@link FindTarget} are answered with {@link
   * Reply.Progress}.
   */
  sealed interface Managing extends Request {}

  /**
   * Asks which partitions a call is for. Any partition answers, with {@link Reply.Located} or with
   * {@link ErrorCode#UNAVAILABLE}. The call is safe to repeat.
   */
  sealed interface Locating extends Request {}

  /** A call about one consumer. */
  sealed interface Receiving extends Request {
    int consumer();
  }

  /**
   * The first call on each link. It ends any earlier link of the same connection.
   *
   * @param origin a random number that names the connection
   * @param silenceMillis how long the client may be silent before it counts as dead
   * @param largeSize the size from which it wants messages delivered in fragments
   * @param direct whether the node may offer it direct paths
   */
  record Open(long origin, long silenceMillis, int largeSize, @Added boolean direct)
      implements Request {
    /** Wants no direct paths. */
    public Open(long origin, long silenceMillis, int largeSize) {
      this(origin, silenceMillis, largeSize, false);
    }
  }

  /** Asks for {@link Reply.Lags}. */
  record Lags() implements Request {}

  /** Asks for {@link Reply.Snapshot}, with at most so many rows in each list. */
  record GetSnapshot(int rows) implements Request {
    /** The node sends no more than this, whatever is asked. */
    public static final int MOST_ROWS = 5000;
  }

  /** A heartbeat, answered at once with {@link Reply.Time}. */
  record Ping() implements Request {}

  /** Is answered once all that came before it is on the disk. */
  record Sync() implements Request {}

  record ClaimClientId(String clientId) implements Request {}

  /** The last call: the connection ends cleanly. */
  record Goodbye() implements Request {}

  record CreateTemporary(Address address) implements Request {}

  record DeleteTemporary(Address address) implements Request {}

  /** Deletes a durable subscription. */
  record Unsubscribe(String name) implements Request {}

  /** {@code name} is random, and the same on each link of the connection. */
  record OpenSession(int session, long name) implements Sending {
    /** How long a node keeps the producer sequence of a session that was lost. */
    public static final int LEASE_SECONDS = 24 * 3600;
  }

  /**
   * Asks for the session's producer sequence, as a {@link Reply.LastSequence}, so that the session
   * can send the rest again. The answer may also be {@link Reply.NoRecord}.
   */
  record Resume(int session) implements Sending {}

  /** Also rolls back the session's sends. */
  record CloseSession(int session) implements Sending {}

  /** Opens a route: a small id, with producer credit, for sending to an address. */
  record Bind(int route, Address address) implements Sending {}

  record Unbind(int route) implements Sending {}

  /**
   * Asks whether all that was sent to an address through this partition has left its transit
   * queues. It is refused with {@link ErrorCode#UNAVAILABLE} until then.
   */
  record CheckShipped(Address address) implements Sending {}

  /** Takes up {@link Reply.PathsForProducer}: no send on the route follows until it has left. */
  record ProducerJoined(int route, long grant) implements Sending {}

  /** Declines or leaves a route's direct paths. */
  record ProducerLeft(int route, long grant, String reason) implements Sending {}

  /**
   * A producer's call about linked paths. It names no route, since a hand-over is repeated on the
   * next link.
   */
  sealed interface OfLinkedGrant extends Sending {
    long grant();
  }

  /**
   * Takes up {@link Reply.ListenForPaths}.
   *
   * @param offers how each consumer reaches the producer
   * @param ring see {@link PathOffer.Linked#ring}
   */
  @SuppressWarnings("ArrayRecordComponent")
  record ProducerListens(long grant, List<byte[]> offers, byte[] ring) implements OfLinkedGrant {}

  /**
   * Gives the head of each of the producer's rings, for the statistics. The answer renews its
   * lease.
   */
  record PathProgress(long grant, List<Long> heads) implements OfLinkedGrant {}

  /**
   * A part of the records that the {@link HandOver} which follows names, from an offset in them.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record ProducerRest(long grant, int ring, int offset, byte[] records) implements OfLinkedGrant {}

  /**
   * Leaves linked paths, and gives the node what is unacknowledged in each of the producer's rings.
   * A repeated one does nothing.
   */
  record HandOver(long grant, List<PathSpan> spans, String reason) implements OfLinkedGrant {}

  /** Says up to which mark a consumer has acknowledged each of its linked paths. */
  record PathReceipts(int consumer, List<Long> marks) implements Receiving {}

  /** Like {@link ProducerRest}, for the {@link ConsumerLeft} of a queue's consumer. */
  @SuppressWarnings("ArrayRecordComponent")
  record ConsumerRest(int consumer, int path, int offset, byte[] records) implements Receiving {}

  /** Takes up {@link Reply.PathsForConsumer}. */
  record ConsumerJoined(int consumer) implements Receiving {}

  /**
   * Declines or leaves a consumer's direct paths. Each offer is answered with this in the end, and
   * it comes before any other call about the messages that came that way. Those that the consumer
   * has not acknowledged become the node's deliveries.
   *
   * @param last the number that the consumer gave to the last message that it took from a ring
   * @param taken where the unacknowledged ones came from, in the order of their numbers
   * @param keepsRest whether it wants the messages that it has not taken, or is about to give back
   * @param spans what it holds of each linked path; empty for paths in shared memory
   */
  record ConsumerLeft(
      int consumer,
      long last,
      List<Run> taken,
      boolean keepsRest,
      String reason,
      @Added List<PathSpan> spans)
      implements Receiving {
    /** So many messages in a row came from the path at this position of the offer, up to a mark. */
    public record Run(int path, long mark, int count) {}
  }

  /**
   * Publishes the session's sends and acknowledges deliveries, all or nothing. It is numbered like
   * a send.
   */
  record Commit(
      int session, long sequence, List<DeliveryNumbers> consumed, @Added List<PathReceipt> receipts)
      implements Transacting {
    /** Has received nothing by direct paths. */
    public Commit(int session, long sequence, List<DeliveryNumbers> consumed) {
      this(session, sequence, consumed, List.of());
    }
  }

  /**
   * The first step of a local transaction across partitions, in each but its coordinator: prepares
   * the session's sends and these deliveries, and is answered with {@link Reply.Part}. The part
   * then ends as the coordinator decides, with or without the client.
   *
   * @param number rises with each such transaction of the connection
   */
  record PreparePart(int session, long number, int coordinator, List<DeliveryNumbers> consumed)
      implements Transacting {}

  /**
   * The second step, in the coordinator: a commit that also decides for the parts that these
   * partitions have prepared. It is refused if one of them has already asked for the outcome. It
   * must go over the link that was up before the first step.
   */
  record CommitAcross(Commit commit, long number, List<Integer> partitions)
      implements Transacting {}

  /**
   * The third step: tells a part an outcome that the client is sure of, sooner than its coordinator
   * would. It is safe to repeat, and is answered after a sync that the client need not wait for.
   */
  record FinishPart(BranchId xid, boolean commit) implements OfBranch {}

  /** Like a {@link FinishPart} that rolls back, for a {@link PreparePart} whose answer was lost. */
  record RollbackPart(long number, int coordinator) implements Transacting {}

  /**
   * Lets a branch of this partition have work in another, and is answered with {@link Reply.Part}.
   * The client starts and ends a branch of that id there, once. This partition prepares, commits or
   * rolls it back with its own.
   */
  record XaEnlist(BranchId xid, int partition) implements OfBranch {}

  /** Drops the session's sends. Its deliveries are given back with {@link Settle}. */
  record Rollback(int session) implements Transacting {}

  record XaStart(int session, BranchId xid, int flags, int timeoutSeconds) implements OfBranch {
    /** What a timeout of 0 stands for. */
    public static final int DEFAULT_TIMEOUT_SECONDS = 300;
  }

  /**
   * Also hands the branch what the session has consumed in it.
   *
   * @param watch asks for {@link Reply.BranchEnded}, and so rules out a read-only vote
   */
  record XaEnd(int session, BranchId xid, int flags, List<DeliveryNumbers> consumed, boolean watch)
      implements OfBranch {
    /**
     * The session id to give once the session has closed, which has already ended its work in the
     * branch.
     */
    public static final int CLOSED_SESSION = -1;

    /** Ends the work without asking for {@link Reply.BranchEnded}. */
    public XaEnd(int session, BranchId xid, int flags, List<DeliveryNumbers> consumed) {
      this(session, xid, flags, consumed, false);
    }
  }

  record XaPrepare(BranchId xid) implements OfBranch {}

  /** A commit in one phase, numbered like a {@link Commit}. */
  record XaCommitAlone(int session, long sequence, BranchId xid) implements OfBranch {}

  /**
   * The second phase of a commit. It is numbered too, so that the client can learn the outcome if
   * the answer is lost.
   */
  record XaCommit(int session, long sequence, BranchId xid) implements OfBranch {}

  /** An operator's outcome for a prepared branch, which the node keeps until {@link XaForget}. */
  record XaDecide(BranchId xid, boolean commit) implements OfBranch {}

  record XaForget(BranchId xid) implements OfBranch {}

  record XaRollback(BranchId xid) implements OfBranch {}

  record XaRecover() implements Transacting {}

  /** Asks for {@link Reply.PreparedParts}: the user's own, or for a manager everyone's. */
  record ListParts() implements Transacting {}

  /**
   * Dead-letters a message whose delivery to a plain subscriber has failed too often. {@code
   * number} is new for each one of a connection, so that a repeated call does nothing.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record DeadLetter(long number, Address from, byte[] message, @Added int attempts)
      implements Sending {}

  /**
   * Opens a consumer of the queues that a name stands for. It gets nothing until it gives credit.
   */
  record Consume(
      int consumer,
      Address queue,
      String selector,
      ConsumeMode consumeMode,
      @Added ConsumerPreferences preferences)
      implements Receiving {
    /** Has no preferences. */
    public Consume(int consumer, Address queue, String selector, ConsumeMode consumeMode) {
      this(consumer, queue, selector, consumeMode, ConsumerPreferences.NONE);
    }
  }

  /** Opens a consumer of a durable or shared subscription, which is made if need be. */
  record Join(
      int consumer,
      String name,
      SubscriptionSpec spec,
      ConsumeMode consumeMode,
      @Added ConsumerPreferences preferences)
      implements Receiving {}

  /**
   * Opens a reader of a topic's log: at {@code position} if that is in the ring named, else at the
   * head.
   *
   * @param passed holds, if the client knows direct paths, how many of the topic's messages it has
   *     passed
   */
  record Subscribe(int consumer, Address topic, long ring, long position, @Added List<Long> passed)
      implements Receiving {
    /** As a client of an earlier release asks. */
    public Subscribe(int consumer, Address topic, long ring, long position) {
      this(consumer, topic, ring, position, List.of());
    }
  }

  /** Asks for notices over the link, because no others reach this subscriber. */
  record WantNotices(int consumer) implements Receiving {}

  /**
   * Says that multicast notices reach this subscriber, so that they need not go over the link too.
   */
  record HearsNotices(int consumer) implements Receiving {}

  /**
   * Says that a subscriber has stopped reading the ring that it was offered, or could not start.
   */
  record RingClosed(int consumer) implements Receiving {}

  /**
   * Is answered after the messages that wait for a queue's consumer have been sent, or the log's
   * head has been sent to a plain subscriber.
   */
  record Drain(int consumer) implements Receiving {}

  /**
   * Returns the deliveries after {@code handed}, which the application never saw, cancels the
   * consumer's credit, and starts its next epoch.
   */
  record GiveBack(int consumer, long handed) implements Receiving {}

  record Settle(int consumer, long first, long last, DeliveryOutcome outcome)
      implements Receiving {}

  /**
   * Says that the application is about to see the deliveries up to this one, so that they count as
   * failed if the link is lost. It is sent only for a message whose count matters.
   */
  record Seen(int consumer, long delivery) implements Receiving {}

  /** Has the consumer pass over messages longer than this, which stay for other consumers. */
  record LimitSize(int consumer, int longest) implements Receiving {}

  /** Cancels a subscriber's fetches. After the answer, it may fetch again from its position. */
  record Rewind(int consumer) implements Receiving {}

  /** A last {@link GiveBack}. What was handed over can still be settled. */
  record Detach(int consumer, long handed) implements Receiving {}

  /** Frees a detached consumer's id. What it has not settled is delivered again. */
  record Release(int consumer) implements Receiving {}

  /**
   * Finds the partition for a producer, or those for a consumer, and places what is new. A name
   * that the node would refuse leads to the first partition, which refuses it.
   */
  record Locate(Address name, boolean isForSending) implements Locating {}

  /**
   * Finds the partitions for a {@link Join}. It is refused as that would be, if the subscription is
   * in use with a topic of another partition.
   */
  record LocateSubscription(String name, SubscriptionSpec spec) implements Locating {}

  /**
   * Finds the partitions of a queue or durable subscription, and places nothing. One that does not
   * exist leads to the first partition.
   */
  record LocateExisting(NamedQueue queue) implements Locating {}

  /** Finds the partition of a branch. One that no partition has leads to the one that was asked. */
  record LocateBranch(BranchId xid) implements Locating {}

  /** Fails unless a queue exists, and the user may consume it. */
  record Find(String queue) implements Managing {}

  /** Fails unless a queue exists, and the user may move messages to it. */
  record FindTarget(String queue) implements Managing {}

  /** Begins to drop up to {@code most} waiting messages. */
  record Purge(NamedQueue source, String selector, long most) implements Managing {}

  /**
   * Begins to move up to {@code most} waiting messages.
   *
   * @param target a queue; empty sends each back to the one from which it was dead-lettered or
   *     expired
   * @param create whether the target may be made
   */
  record Move(NamedQueue source, String selector, long most, String target, boolean create)
      implements Managing {}

  /** Begins to empty a queue or durable subscription that has no consumers, and then deletes it. */
  record Delete(NamedQueue source) implements Managing {}

  /**
   * Does the next batch of the latest purge, move or deletion, also after a batch that found no
   * room.
   */
  record Proceed() implements Managing {}

  /**
   * Adds a replica, or with an empty address removes one. It is to be repeated until its {@link
   * Reply.MembershipChange} says that it is over.
   */
  record ChangeMembership(String name, String address) implements Request {}

  /**
   * Makes a replica the leader. It is to be repeated like {@link ChangeMembership}, and only that
   * replica says that it is over.
   */
  record MoveLead(String name) implements Request {}

  /**
   * A call about the layout of a cluster's partitions, for the first partition. All but {@link
   * GetMachines} are to be repeated like {@link ChangeMembership}.
   */
  sealed interface Arranging extends Request {}

  /** Is answered with {@link Reply.Machines}, by any replica. */
  record GetMachines() implements Arranging {}

  /** Raises the number of partitions to a total. */
  record AddPartitions(int total) implements Arranging {}

  /** Says on how many machines each partition is to live. */
  record SetCopies(int copies) implements Arranging {}

  /** Makes a replica the leader of a partition, whenever it can be. */
  record PinLead(String name, int partition) implements Arranging {}

  /** Undoes every {@link PinLead}. */
  record UnpinLeads() implements Arranging {}

  /**
   * Asks for the next {@link Reply.BackupPart} of a copy of the journal.
   *
   * @param offset how many bytes of the copy the client has; 0 begins a new one
   */
  record ReadBackup(long offset) implements Request {}

  /**
   * One step towards a backup of several partitions, answered with {@link Reply.BackupCut}. The
   * client takes each step in all of them before the next, and then reads each one's copy.
   */
  record CutBackup(Step step) implements Request {
    /** The steps, in their order. */
    public enum Step {
      /** Holds back the journal's writes, for a few seconds at most. */
      HOLD,
      /** Opens a copy of what the journal has, and fails if the hold has run out. */
      OPEN,
      /** Ends the hold, and fails if the partition has had another leader meanwhile. */
      RELEASE
    }
  }
}

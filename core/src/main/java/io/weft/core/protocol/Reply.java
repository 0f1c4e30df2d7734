package io.weft.core.protocol;

import static java.util.Map.entry;

import io.weft.core.codec.Added;
import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node's answer to a call, or an unsolicited notification. */
public sealed interface Reply {
  RecordCodec<Reply> CODEC =
      RecordCodec.extensible(
          Map.ofEntries(
              entry(1, Done.class),
              entry(2, Failed.class),
              entry(3, Opened.class),
              entry(4, Subscribed.class),
              entry(5, RouteClosed.class),
              entry(6, SendRejected.class),
              entry(7, ConsumerFailed.class),
              entry(8, Disconnected.class),
              entry(9, LastSequence.class),
              entry(10, Stalled.class),
              entry(11, Vote.class),
              entry(12, InDoubt.class),
              entry(13, XaFailed.class),
              entry(14, BranchEnded.class),
              entry(15, RingOffered.class),
              entry(16, RingWithdrawn.class),
              entry(17, Spilled.class),
              entry(18, Skipped.class),
              entry(19, Lags.class),
              entry(20, Snapshot.class),
              entry(21, Progress.class),
              entry(22, Queued.class),
              entry(23, MembershipChange.class),
              entry(70, Machines.class),
              entry(24, NoRecord.class),
              entry(25, Time.class),
              entry(26, RouteConfirms.class),
              entry(27, Redelivery.class),
              entry(28, PathsForProducer.class),
              entry(29, ProducerPathsEnded.class),
              entry(30, PathsForConsumer.class),
              entry(31, ConsumerPathsOpen.class),
              entry(32, ConsumerPathsEnded.class),
              entry(33, ListenForPaths.class),
              entry(34, PathLost.class),
              entry(40, RouteUnkept.class),
              entry(41, NoticeKey.class),
              entry(50, Replicas.class),
              entry(51, BackupPart.class),
              entry(60, Located.class),
              entry(61, Part.class),
              entry(62, PartitionsAdded.class),
              entry(63, Claimed.class),
              entry(64, Room.class),
              entry(65, RouteInTransit.class),
              entry(66, ClientIdUse.class),
              entry(67, Found.class),
              entry(68, PreparedParts.class),
              entry(80, PartitionSnapshot.class),
              entry(81, BackupCut.class)));

  Reply DONE = new Done();

  /** Whether a reply is a {@link Failed} with that code. */
  static boolean hasCode(@Nullable Reply reply, ErrorCode code) {
    return reply instanceof Failed failed && failed.code() == code;
  }

  record Done() implements Reply {}

  record Failed(ErrorCode code, String reason) implements Reply {}

  /**
   * The answer to {@link Request.Open}: the node's identity and the connection's parameters.
   *
   * @param incarnation a random number that names this run of the node
   * @param journal a random number that names its journal, or 0 if it has none
   * @param user the client's authenticated user; empty on a node without users
   * @param millis the time of day by its clock
   * @param partitioning which of the node's partitions has answered
   */
  record Opened(
      long incarnation,
      long journal,
      int maxMessageSize,
      RedeliveryPolicy redelivery,
      ConnectionLimits limits,
      String user,
      long millis,
      @Added Partitioning partitioning)
      implements Reply {
    public Opened forUser(String name, long now, Partitioning current) {
      return new Opened(
          incarnation, journal, maxMessageSize, redelivery, limits, name, now, current);
    }

    /**
     * Whether this node still has all that an earlier one had confirmed, and knows the client as
     * the same user.
     */
    public boolean continues(Opened earlier) {
      return user.equals(earlier.user)
          && (incarnation == earlier.incarnation || (journal != 0 && journal == earlier.journal));
    }
  }

  /**
   * The session's producer sequence: its sends and commits up to here are safe, and none after them
   * will be accepted.
   */
  record LastSequence(long sequence) implements Reply {}

  /**
   * The node has no record of the session. Either it accepted nothing from the session, or it has
   * dropped the record.
   *
   * @param forgottenUpTo it has forgotten no session that was lost later than this, by its clock
   */
  record NoRecord(long forgottenUpTo) implements Reply {}

  /** The time of day by the node's clock. */
  record Time(long millis) implements Reply {}

  /**
   * Unsolicited: one of the session's sends found no room. The node drops that send and all later
   * ones until {@link Request.Resume}.
   *
   * @param refused the send's number if it is to fail now, as its destination's quota says; 0 if it
   *     is to be repeated
   */
  record Stalled(int session, String reason, @Added long refused) implements Reply {}

  /** One partition or several, in rising order. */
  record Located(List<Integer> partitions) implements Reply {}

  /** The id of one partition's part in a transaction across several. */
  record Part(BranchId xid) implements Reply {}

  /** To another partition: a name lives there, under this epoch of its row in the table. */
  record Claimed(long epoch) implements Reply {}

  /** To another partition: this run of the node has room for a shipment. */
  record Room(long incarnation) implements Reply {}

  /**
   * To another partition: whether a subscription here has a client id, and whether the user may use
   * one of those.
   */
  record ClientIdUse(boolean isUsed, boolean isAllowed) implements Reply {}

  /** To another partition: those of the destinations that it asked about which live here. */
  record Found(List<Address> addresses) implements Reply {}

  /**
   * The prepared parts of transactions across partitions.
   *
   * @param silent the partitions that did not answer, whose parts are missing
   */
  record PreparedParts(List<Row> parts, List<Integer> silent) implements Reply {
    /**
     * One part, which waits for its coordinator.
     *
     * @param kind {@code local}, {@code xa} or {@code shipment}
     * @param seconds how long this run of its partition has had it
     */
    public record Row(BranchId xid, int partition, int coordinator, String kind, int seconds) {}
  }

  /** Unsolicited: there are now so many partitions. */
  record PartitionsAdded(int count) implements Reply {}

  record Vote(int vote) implements Reply {}

  /** The prepared branches, and those that an operator has committed or rolled back. */
  record InDoubt(List<BranchId> xids, List<BranchId> committed, List<BranchId> rolledBack)
      implements Reply {}

  record XaFailed(int code, String reason) implements Reply {}

  /**
   * Unsolicited: a watched branch's outcome. It comes before the messages that a rollback frees.
   */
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

  /** An unsolicited reply for one plain subscriber. */
  sealed interface FeedNotification extends Reply {
    int consumer();
  }

  /** The subscriber may read the ring from now on. */
  @SuppressWarnings("ArrayRecordComponent")
  record RingOffered(int consumer, byte[] descriptor) implements FeedNotification {}

  /** From now on, the records in the topic's multicast notices are sealed with this key. */
  @SuppressWarnings("ArrayRecordComponent")
  record NoticeKey(int consumer, byte[] key) implements FeedNotification {}

  /** The subscriber must stop reading the ring, and then send {@link Request.RingClosed}. */
  record RingWithdrawn(int consumer) implements FeedNotification {}

  /** The ring has overtaken the subscriber, and what follows comes from the overflow. */
  record Spilled(int consumer) implements FeedNotification {}

  /** The ring has overtaken the subscriber, which continues at this record. */
  record Skipped(int consumer, long position, long number) implements FeedNotification {}

  /**
   * The publisher of a linked path has not come back to hand its messages over, so a subscriber has
   * missed those that it lacks.
   *
   * @param path its {@link PathOffer#firstId}
   * @param sent how many messages it is known to have carried
   */
  record PathLost(int consumer, long path, long sent) implements FeedNotification {}

  /** The lags that concern a connection, worst first. */
  record Lags(List<Lag> lags) implements Reply {}

  /** What the user who asked may see of the node. */
  record Snapshot(NodeSnapshot snapshot) implements Reply {}

  /**
   * What a purge, move or deletion has done so far, all of which is on the disk.
   *
   * @param held messages that were left in place because they are in use, as by a consumer that has
   *     not acknowledged them
   * @param declined messages that were left because they have no queue to go back to
   */
  record Progress(long taken, long held, long declined, boolean isOver, boolean isDeleted)
      implements Reply {}

  record MembershipChange(boolean isOver) implements Reply {}

  /**
   * The machines of a cluster, by name. There are none if the group has one partition.
   *
   * @param copies on how many of them a partition is to live
   */
  record Machines(int copies, List<Machine> machines) implements Reply {
    /**
     * One machine, and the partitions of which it keeps a copy.
     *
     * @param arriving those that are moving to it
     * @param leaving those that are moving away
     * @param pinned those that an operator wants it to lead
     */
    public record Machine(
        String name,
        String address,
        boolean isBeingRemoved,
        List<Integer> partitions,
        List<Integer> arriving,
        List<Integer> leaving,
        List<Integer> pinned) {}
  }

  /**
   * The next bytes of a file of a backup. Each file comes whole before the next, and the checkpoint
   * comes last.
   *
   * @param total the bytes of all the files
   */
  @SuppressWarnings("ArrayRecordComponent")
  record BackupPart(String file, byte[] bytes, long total) implements Reply {}

  /** Unsolicited: the addresses at which clients reach the group's replicas, as HOST:PORT. */
  record Replicas(List<String> addresses) implements Reply {}

  /** Unsolicited: the route's destination has been deleted. */
  record RouteClosed(int route) implements Reply {}

  /**
   * Unsolicited: the route's messages may still wait in a transit queue after they are confirmed,
   * so a send through another partition could overtake them. See {@link Request.CheckShipped}.
   */
  record RouteInTransit(int route) implements Reply {}

  /**
   * Unsolicited: whether each send on the route must wait for its confirmation, since a quota may
   * refuse it.
   */
  record RouteConfirms(int route, boolean isNeeded) implements Reply {}

  /**
   * Unsolicited: whether no store keeps the route's messages, so that its persistent sends should
   * have {@link SendFrame#SYNC_OPTIONAL}. It may be out of date, since the node checks each send.
   */
  record RouteUnkept(int route, boolean isUnkept) implements Reply {}

  /**
   * Unsolicited: a route may send straight to its destination's consumers, by one path to each.
   *
   * @param toAll whether each message takes all of the paths, as a topic's does. It is published
   *     once it is on the first
   */
  record PathsForProducer(int route, long grant, List<PathOffer> paths, boolean toAll)
      implements Reply {}

  /**
   * Unsolicited: a route is to get linked paths, so its client must listen for the consumers.
   * {@link PathsForProducer} follows once they have connected.
   *
   * @param terms for the client's link
   * @param recordsInNotices whether a topic's multicast notices may carry its records
   */
  @SuppressWarnings("ArrayRecordComponent")
  record ListenForPaths(
      int route,
      long grant,
      int consumers,
      int capacity,
      boolean toAll,
      byte[] terms,
      @Added boolean recordsInNotices)
      implements Reply {}

  /** Unsolicited: the node has closed a route's direct paths. */
  record ProducerPathsEnded(int route) implements Reply {}

  /** Unsolicited: a step in the life of a consumer's direct paths. */
  sealed interface PathNotification extends Reply {
    int consumer();
  }

  /**
   * A consumer is to join one path from each of its destination's producers.
   *
   * @param eager whether it is to take them even while it does not fetch ahead, as in tests
   */
  record PathsForConsumer(int consumer, List<PathOffer> paths, boolean eager)
      implements PathNotification {}

  /**
   * Nothing more comes from the node. A queue's consumer reads its paths after the delivery with
   * this number, and numbers those messages on from it. A subscriber reads them from this position
   * of the log, and their first has this number in the topic.
   */
  record ConsumerPathsOpen(int consumer, long number, long position) implements PathNotification {}

  /** The consumer must leave its paths. */
  record ConsumerPathsEnded(int consumer) implements PathNotification {}

  /** Unsolicited: the policy of a consumer's destination, in place of the one in {@link Opened}. */
  record Redelivery(int consumer, RedeliveryPolicy policy) implements Reply {}

  /** Unsolicited: the node has rejected a send. It comes before that send's confirmation. */
  record SendRejected(int session, long sequence, Failed why) implements Reply {}

  /** Unsolicited: the consumer will get nothing more. */
  record ConsumerFailed(int consumer, Failed why) implements Reply {}

  /**
   * Unsolicited, each second: the node is alive, but the client's pings may be stuck behind its
   * messages. Those messages are crossing a slow link, or are not being read until the node has
   * memory for them.
   */
  record Queued() implements Reply {}

  /** Unsolicited: the node is closing the link. */
  record Disconnected(String reason) implements Reply {}

  /**
   * One partition's statistics, for the partition that merges them.
   *
   * @param machine the name of the replica that leads it; empty on a single node
   * @param hasRows false if the snapshot has only the replicas
   */
  record PartitionSnapshot(String machine, boolean hasRows, NodeSnapshot snapshot, List<Link> links)
      implements Reply {
    /** A link's number in this partition, and the id that its connection has in all of them. */
    public record Link(long number, long connection) {}
  }

  /** A step of a backup's cut is done, in a partition that knows of so many. */
  record BackupCut(int partitions) implements Reply {}
}

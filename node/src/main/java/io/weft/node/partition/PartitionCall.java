package io.weft.node.partition;

import static java.util.Map.entry;

import io.weft.core.codec.Added;
import io.weft.core.codec.RecordCodec;
import io.weft.core.message.Address;
import io.weft.core.protocol.BranchId;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.SubscriptionSpec;
import java.util.List;
import java.util.Map;

/**
 * A call from one partition to another, which trusts it. It is answered with a {@link Reply}, and
 * grows by the rules of the clients' protocol.
 */
public sealed interface PartitionCall {
  RecordCodec<PartitionCall> CODEC =
      RecordCodec.extensible(
          Map.ofEntries(
              entry(1, Ping.class),
              entry(2, Place.class),
              entry(3, PlaceSubscription.class),
              entry(4, FindPlaced.class),
              entry(5, Adopt.class),
              entry(6, Claim.class),
              entry(7, Forget.class),
              entry(8, Has.class),
              entry(9, Vacate.class),
              entry(10, HasRoom.class),
              entry(11, Ship.class),
              entry(12, PrepareParts.class),
              entry(13, Settle.class),
              entry(14, Outcomes.class),
              entry(15, HasBranch.class),
              entry(16, Recover.class),
              entry(17, CheckClientId.class),
              entry(18, CheckParts.class),
              entry(19, Reclaim.class),
              entry(20, ListParts.class),
              entry(30, Describe.class)));

  /** Is answered with {@link Reply.Done}. */
  record Ping() implements PartitionCall {}

  /**
   * Asks for a {@link Reply.PartitionSnapshot}.
   *
   * @param machine the name of the replica that asks; empty on a single node
   * @param wantsAll false if only the partitions of that machine are to give their rows
   * @param managed the patterns over which the user has the right to manage
   */
  record Describe(String machine, boolean wantsAll, List<String> managed)
      implements PartitionCall {}

  /** A call about where names live. */
  sealed interface Placing extends PartitionCall {}

  /** The user for whom a call is made, and that client's address. */
  record Caller(String user, String address) {}

  /**
   * Has the first partition place what is new in a name, and is answered with {@link Reply.Located}
   * once those partitions have adopted it.
   */
  record Place(Address name, boolean isForSending, boolean mayCreate) implements Placing {}

  /** Like {@link Place}, for a named subscription. */
  record PlaceSubscription(
      PlacementKey key, SubscriptionSpec spec, Caller caller, boolean mayCreate)
      implements Placing {}

  /** Like {@link Place}, but places nothing. */
  record FindPlaced(PlacementKey key) implements Placing {}

  /** Has a partition {@link Claim} those of these keys that it lacks. */
  record Adopt(List<PlacementKey> keys) implements Placing {}

  /**
   * Takes up the table's row for a key, and is answered with {@link Reply.Claimed}.
   *
   * @param isListening whether the partition has made its piece of a subscription to patterns
   */
  record Claim(PlacementKey key, int partition, boolean isListening) implements Placing {}

  /** Removes a row from the table, unless it has been claimed again. */
  record Forget(PlacementKey key, int partition, long epoch) implements Placing {}

  /** Is answered with a {@link Reply.Located} of the positions of the keys that live there. */
  record Has(List<PlacementKey> keys) implements Placing {}

  /**
   * Deletes a subscription that one with this spec is to replace, and gives up its key. So that a
   * late call does no harm, it takes two: the first is answered with {@link Reply.Claimed}, and the
   * second shows that epoch as its ticket. A consumer that joins in between voids the ticket.
   *
   * @param ticket 0 in the first call
   */
  record Vacate(PlacementKey key, SubscriptionSpec spec, Caller caller, long ticket)
      implements Placing {}

  /** Has a partition give up its unused names early, since they count towards maxDestinations. */
  record Reclaim() implements Placing {}

  /** Asks for a {@link Reply.ClientIdUse}. */
  record CheckClientId(String clientId, String user) implements PartitionCall {}

  /**
   * Has a partition check a producer's name as if it were bound there, for those of these parts
   * that it has. It is answered with {@link Reply.Found}, or with the refusal.
   */
  record CheckParts(Address name, List<Address> parts, String user) implements PartitionCall {}

  /** A call about the messages of a transit queue. */
  sealed interface Shipping extends PartitionCall {
    TransitTarget target();
  }

  /** Is answered with {@link Reply.Room} if a shipment would be taken now. */
  record HasRoom(TransitTarget target) implements Shipping {}

  /**
   * Publishes messages, and commits the transaction in which the calling partition has prepared
   * their removal.
   *
   * @param incarnation the run of the called partition, which no other run takes the call for
   * @param senders one for each message if the target {@linkplain TransitTarget#keepsSenders keeps
   *     them}, and otherwise none
   */
  record Ship(
      TransitTarget target,
      TransactionId transaction,
      int partition,
      long incarnation,
      List<byte[]> messages,
      @Added List<Sender> senders)
      implements Shipping {}

  /** Prepares the parts of an XA branch. It is safe to repeat. */
  record PrepareParts(List<BranchId> parts) implements PartitionCall {}

  /** Tells the parts of these transactions their outcome, and is answered after a sync. */
  record Settle(List<TransactionId> transactions, boolean commit) implements PartitionCall {}

  /** Asks a coordinator about parts, and is answered with {@link Reply.InDoubt}. */
  record Outcomes(List<BranchId> parts) implements PartitionCall {}

  /** A question about XA branches. */
  sealed interface Searching extends PartitionCall {}

  /** Is answered with a {@link Reply.Located} that has the called partition, or is empty. */
  record HasBranch(BranchId xid) implements Searching {}

  /** Asks for a user's {@link Reply.InDoubt}, or for everyone's. */
  record Recover(String user, boolean isManager) implements Searching {}

  /** Asks for a user's {@link Reply.PreparedParts}, or for everyone's. */
  record ListParts(String user, boolean isManager) implements Searching {}
}

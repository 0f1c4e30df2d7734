package io.weft.node.destination;

import io.weft.core.access.Right;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.partition.PlacementKey;
import io.weft.node.partition.TransitTarget;
import io.weft.node.policy.Policies;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.Origin;
import org.jspecify.annotations.Nullable;

/** Finds queues and durable subscriptions for one operator, within that user's rights. */
public final class NamedQueues {
  private final Destinations destinations;
  private final ClientIdentity operator;
  private final Room room;

  /** A queue that a message can be moved to, and the destination that has it. */
  record Place(Destination owner, MessageQueue queue) {}

  /** Refuses if the node can have no further destination. */
  public interface Room {
    void check() throws RefusedException;
  }

  public NamedQueues(Destinations destinations, ClientIdentity operator, Room room) {
    this.destinations = destinations;
    this.operator = operator;
    this.room = room;
  }

  /** Finds an existing queue or durable subscription on which the user has this right. */
  public MessageQueue find(NamedQueue source, Right right) throws RefusedException {
    if (source.isSubscription()) {
      return subscription(source, right).queue();
    }
    return existing(permitted(source.name(), right).address()).queue();
  }

  /**
   * Refuses unless each queue that a name stands for exists, or is a wildcard, and the user may
   * consume it.
   */
  public void checkReadable(String name) throws RefusedException {
    DestinationName read = destinations.names().read(new Address(Address.Kind.QUEUE, name));
    for (DestinationName.Part part : read.parts()) {
      checkRight(part, Right.CONSUME);
      if (!part.isWildcard() && !(read.isComposite() && mayBeElsewhere(part.address()))) {
        existing(part.address());
      }
    }
  }

  private QueueDestination existing(Address address) throws RefusedException {
    if (destinations.existing(address) instanceof QueueDestination queue) {
      return queue;
    }
    throw new RefusedException(
        ErrorCode.INVALID_DESTINATION,
        "There is no "
            + address
            + ". Check the name; a node also forgets a queue that is empty and unused");
  }

  private NamedSubscription subscription(NamedQueue source, Right right) throws RefusedException {
    if (!operator.account().hasAnywhere(right)) {
      throw operator.forbid("has no right to " + right + " on the " + source);
    }
    NamedSubscription found =
        destinations
            .subscriptions()
            .find(operator.withClientId(source.clientId()), source.name(), true);
    if (found == null) {
      throw new RefusedException(ErrorCode.INVALID_DESTINATION, "There is no " + source);
    }
    checkTopicRights(found, right);
    return found;
  }

  private void checkTopicRights(NamedSubscription subscription, Right right)
      throws RefusedException {
    for (Address topic : subscription.topic().sources()) {
      operator.require(right, topic);
    }
  }

  /**
   * Resolves a queue's name for an operator. The right is checked first, so that a refusal does not
   * tell whether a queue exists.
   */
  private DestinationName permitted(String queue, Right right) throws RefusedException {
    DestinationName name = destinations.names().read(new Address(Address.Kind.QUEUE, queue));
    DestinationName.Part part = name.parts().get(0);
    if (name.isComposite() || part.isWildcard() || part.address().isTopic()) {
      throw NameResolver.refusal(name.base(), "this command takes one queue");
    }
    checkRight(part, right);
    return name;
  }

  private void checkRight(DestinationName.Part part, Right right) throws RefusedException {
    Address address = part.address();
    operator.require(right, address);
    new NameRights(destinations).checkSources(operator, right, part);
    if (Address.isTemporaryName(address.name())) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION,
          Printable.quote(address.name())
              + " names a temporary destination, which cannot be purged, moved or deleted, nor be a move's target");
    }
  }

  /**
   * The queue or subscription that a message is to be moved to, or null if there is none. A queue
   * with a plain name is made if need be.
   */
  @Nullable Place placeOf(Origin origin) throws RefusedException {
    Address address = origin.address();
    if (origin.kind() != Origin.Kind.QUEUE) {
      NamedSubscription found =
          origin.kind() == Origin.Kind.SUBSCRIBER
              ? null
              : destinations
                  .subscriptions()
                  .find(
                      operator.withClientId(origin.clientId()),
                      origin.subscription(),
                      origin.kind() == Origin.Kind.SUBSCRIPTION);
      if (found == null && origin.kind() != Origin.Kind.SUBSCRIBER) {
        return transitToSubscription(origin);
      }
      if (found == null || !found.topic().address().equals(address)) {
        return null;
      }
      checkTopicRights(found, Right.MANAGE);
      return new Place(found.topic(), found.queue());
    }
    if (address.isTemporary()
        || address.equals(Policies.SCHEDULED)
        || (!destinations.exists(address)
            && DestinationName.hasSyntax(address)
            && !mayBeElsewhere(address))) {
      return null;
    }
    checkRight(new DestinationName.Part(address, null, false), Right.MANAGE);
    if (!destinations.exists(address)) {
      room.check();
    }
    QueueDestination queue = destinations.homes().queueToMoveTo(address);
    return new Place(queue, queue.queue());
  }

  /** Whether a queue may exist in another partition, under a name that says all about it. */
  private boolean mayBeElsewhere(Address address) {
    DestinationName name = DestinationName.of(address);
    return !destinations.homes().isHere(address)
        && !destinations.homes().placements().isNew(PlacementKey.of(address))
        && name.address().equals(address)
        && !name.isComposite()
        && !name.parts().get(0).isWildcard();
  }

  /** The way to a subscription that this partition lacks, or null if no other can have it. */
  private @Nullable Place transitToSubscription(Origin origin) throws RefusedException {
    TransitTarget target =
        new TransitTarget(
            origin.kind() == Origin.Kind.SUBSCRIPTION
                ? TransitTarget.Way.MOVE_TO_DURABLE_SUBSCRIPTION
                : TransitTarget.Way.MOVE_TO_SHARED_SUBSCRIPTION,
            origin.address(),
            origin.subscription(),
            origin.clientId());
    if (destinations.homes().isHere(origin.address())
        || destinations.homes().placements().isNew(target.key())) {
      return null;
    }
    for (DestinationName.Part part : DestinationName.of(origin.address()).parts()) {
      operator.require(Right.MANAGE, part.address());
    }
    room.check();
    Transit transit = destinations.homes().transit(target);
    return new Place(transit, transit.queue());
  }

  /** Checks a move's target, and returns what will put the messages there. */
  public MessageMover mover(Request.Move move, Router router, MessageHeap heap)
      throws RefusedException {
    MessageQueue source = find(move.source(), Right.MANAGE);
    if (move.target().isEmpty()) {
      return new MessageMover(this, router, heap, source, null);
    }
    DestinationName name = permitted(move.target(), Right.MANAGE);
    NameResolver.checkNotScheduled(name.parts().get(0));
    Address target = name.address();
    if (mayBeElsewhere(target)) {
      if (name.parts().get(0).isFullyQualifiedTopic() || name.options().configuresQueue()) {
        throw NameResolver.refusal(
            name.base(), "it lives in another partition, so give its plain name");
      }
      return new MessageMover(this, router, heap, source, target);
    }
    if (!destinations.exists(target) && !move.create()) {
      throw missingTarget(target);
    }
    if (move.create()) {
      destinations.names().findAll(name, null);
    }
    if (destinations.homes().isHere(target) && existing(target).queue().equals(source)) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION, "The " + target + " is its own target");
    }
    return new MessageMover(this, router, heap, source, target);
  }

  /** Refuses unless this partition has a queue, and the user may move messages to it. */
  public void checkTarget(String queue) throws RefusedException {
    DestinationName name = permitted(queue, Right.MANAGE);
    NameResolver.checkNotScheduled(name.parts().get(0));
    if (!destinations.exists(name.address())) {
      throw missingTarget(name.address());
    }
  }

  private static RefusedException missingTarget(Address target) {
    return new RefusedException(
        ErrorCode.INVALID_DESTINATION,
        "There is no "
            + target
            + ". Check the name; if it is right, or the queue was empty and unused, give --create");
  }

  /** Finds a queue or durable subscription that the user may delete. */
  public MessageQueue findToDelete(NamedQueue source) throws RefusedException {
    MessageQueue queue = find(source, Right.MANAGE);
    if (!source.isSubscription() && existing(queue.origin().address()).isDeclared) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE,
          "The policies declare the " + source + ". Remove it there, or purge it");
    }
    return queue;
  }

  /**
   * Deletes a queue or a subscription that has been emptied, and tells whether it is gone. A queue
   * stays while a producer or a transaction refers to it, whose messages would otherwise be lost.
   */
  public boolean delete(NamedQueue source) throws RefusedException {
    if (source.isSubscription()) {
      // The subscription may have been recreated since the first slice.
      NamedSubscription subscription = subscription(source, Right.MANAGE);
      if (subscription.queue().isConsumed()) {
        throw new RefusedException(ErrorCode.ILLEGAL_STATE, "The " + source + " has a consumer");
      }
      destinations.subscriptions().delete(subscription);
      return true;
    }
    if (!(destinations.existing(permitted(source.name(), Right.MANAGE).address())
        instanceof QueueDestination queue)) {
      return true;
    }
    if (queue.isUnused() && !queue.isDeclared) {
      destinations.discard(queue);
    }
    return queue.isDeleted();
  }
}

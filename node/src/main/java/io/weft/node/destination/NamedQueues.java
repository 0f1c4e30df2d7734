package io.weft.node.destination;

import io.weft.core.access.Right;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.NamedQueue;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;

/** Finds queues and durable subscriptions for one operator, within that user's rights. */
public final class NamedQueues {
  private final Destinations destinations;
  private final ClientIdentity operator;
  private final Room room;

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
    Address address = permitted(source.name(), right);
    if (!destinations.exists(address)) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION,
          "There is no "
              + address
              + ". Check the name; a node also forgets a queue that is empty and unused");
    }
    return queue(address).queue();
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
    operator.require(right, found.topic().address());
    return found;
  }

  /**
   * Resolves a queue's name for an operator. The right is checked first, so that a refusal does not
   * tell whether a queue exists.
   */
  Address permitted(String queue, Right right) throws RefusedException {
    Destinations.checkName(queue);
    Address address = Destinations.withoutOptions(new Address(Address.Kind.QUEUE, queue));
    operator.require(right, address);
    if (Address.isTemporaryName(address.name())) {
      throw new RefusedException(
          ErrorCode.INVALID_DESTINATION,
          Printable.quote(address.name())
              + " names a temporary destination, which cannot be purged, moved or deleted, nor be a move's target");
    }
    return address;
  }

  /** Finds a queue, or creates it if the node has room. */
  QueueDestination queue(Address address) throws RefusedException {
    if (!destinations.exists(address)) {
      room.check();
    }
    return (QueueDestination) destinations.find(address);
  }

  /** Checks a move's target, and returns what will put the messages there. */
  public MessageMover mover(Request.Move move, Router router, MessageHeap heap)
      throws RefusedException {
    MessageQueue source = find(move.source(), Right.MANAGE);
    if (!move.target().isEmpty()) {
      Address target = permitted(move.target(), Right.MANAGE);
      if (!destinations.exists(target) && !move.create()) {
        throw new RefusedException(
            ErrorCode.INVALID_DESTINATION,
            "There is no "
                + target
                + ". Check the name; if it is right, or the queue was empty and unused, give"
                + " --create");
      }
      if (destinations.exists(target) && queue(target).queue().equals(source)) {
        throw new RefusedException(
            ErrorCode.INVALID_DESTINATION, "The " + target + " is its own target");
      }
    }
    return new MessageMover(this, router, heap, source, move.target());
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
    QueueDestination queue = queue(permitted(source.name(), Right.MANAGE));
    if (queue.isUnused()) {
      destinations.discard(queue);
    }
    return queue.isDeleted();
  }
}

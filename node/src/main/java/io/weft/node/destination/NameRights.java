package io.weft.node.destination;

import io.weft.core.access.Right;
import io.weft.core.message.Address;
import io.weft.core.name.DestinationName;
import io.weft.core.name.DestinationName.Part;
import io.weft.node.partition.PlacementKey;
import io.weft.node.policy.Policies;
import java.util.Objects;

/**
 * Checks that a user may use all that a name stands for, so that no syntax is a way round a right.
 * For the node's thread.
 */
public final class NameRights {
  private final Destinations destinations;

  public NameRights(Destinations destinations) {
    this.destinations = destinations;
  }

  /**
   * Refuses unless the user has a right to each part, and may make those that are new. Returns how
   * many destinations are new.
   */
  public int check(ClientIdentity user, Right right, DestinationName name) throws RefusedException {
    // The rights come first, so that a refusal does not tell whether a destination exists.
    for (Part part : name.parts()) {
      user.require(right, part.address());
    }
    int made =
        name.isComposite()
                && name.base().isTopic()
                && right == Right.CONSUME
                && !destinations.exists(name.base())
            ? 1
            : 0;
    for (Part part : name.parts()) {
      if (right != Right.SEND) {
        checkSources(user, right, part);
      }
      if (name.options().configuresQueue()
          && destinations.names().wouldChange(part, name.options())) {
        user.require(Right.CREATE, part.address());
      }
      Address address = part.address();
      if (!address.isTemporary()
          && !destinations.exists(address)
          && (address.isTopic() || !part.isWildcard())
          && !isLeftToItsPartition(part, right, name)) {
        made += checkCreation(user, part);
      }
    }
    return made;
  }

  /**
   * Whether this partition can skip the check of the right to make a part that it lacks. It can if
   * the policies declare the part, or if the part is for a consumer, which that part's own
   * partition checks. A send to a composite is checked only here.
   */
  private boolean isLeftToItsPartition(Part part, Right right, DestinationName name) {
    return destinations.policies().declared().contains(part.address())
        || (right == Right.CONSUME
            && name.isComposite()
            && !part.address().isTopic()
            && !destinations.homes().isHere(part.address())
            && !destinations.homes().placements().isNew(PlacementKey.of(part.address())));
  }

  /** Whoever reads a queue reads what feeds it. */
  void checkSources(ClientIdentity user, Right right, Part part) throws RefusedException {
    Address shared = destinations.names().sharedSource(part);
    if (shared != null) {
      user.require(right, shared);
    }
    if (destinations.existing(part.address()) instanceof QueueDestination queue
        && queue.guardedTopic() != null) {
      user.require(right, Objects.requireNonNull(queue.guardedTopic()));
    }
  }

  /**
   * Only a new queue needs the create right, since a topic holds nothing by itself. A queue that
   * one of the user's roles names exactly does not, since the node forgets a queue whenever it is
   * empty and unused. One that collects from a topic needs all that a durable subscription does.
   */
  private int checkCreation(ClientIdentity user, Part part) throws RefusedException {
    Address address = part.address();
    Address topic = part.topic();
    // A role that names a plain queue does not say which topic it may be tied to.
    if (part.isFullyQualifiedTopic() || (!address.isTopic() && !user.account().names(address))) {
      user.require(Right.CREATE, address);
    }
    if (topic != null) {
      user.require(Right.CONSUME, topic);
      user.require(Right.CREATE, topic);
    }
    Policies policies = destinations.policies();
    if (!part.isWildcard()
        && !policies.of(address).autoCreate()
        && !policies.isLetterQueue(address)
        && !policies.isCollected(address)) {
      throw NameResolver.refusal(
          address,
          "it does not exist, and its policy says autoCreate = false. Check the name, or declare it");
    }
    return topic == null || destinations.exists(topic) ? 1 : 2;
  }
}

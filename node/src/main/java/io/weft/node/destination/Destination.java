package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** A queue or a topic, as the target of sends. For the node's thread. */
public abstract sealed class Destination permits QueueDestination, Topic {
  /** A destination is logged as full again only after it has not been for so many sweeps. */
  private static final int QUIET_SWEEPS = 600;

  private final Address address;
  private final Set<Runnable> onDeletion = new LinkedHashSet<>();
  private int users;
  private boolean deleted;

  /** Sweeps until the destination may be logged as full again. */
  private int quietSweeps;

  /** The origin of the connection that made it, if it is temporary. */
  long owner;

  Destination(Address address) {
    this.address = address;
  }

  public Address address() {
    return address;
  }

  public boolean isDeleted() {
    return deleted;
  }

  /** Keeps the destination from being forgotten while it is empty. */
  public void retain() {
    users++;
  }

  public void release() {
    users--;
  }

  public void watch(Runnable listener) {
    onDeletion.add(listener);
  }

  public void unwatch(Runnable listener) {
    onDeletion.remove(listener);
  }

  boolean isUnused() {
    return users == 0 && !address.isTemporary() && holdsNothing();
  }

  void delete() {
    deleted = true;
    List.copyOf(onDeletion).forEach(Runnable::run);
    clear();
  }

  /** Whether producers may be given more credit. */
  public abstract boolean hasRoom();

  /** Which limit keeps the destination from having room, for an operator. */
  public abstract String whyFull();

  /** Logs that the destination is full, and the effect of that, unless it was logged recently. */
  public void warnOfFull(String effect, Supplier<String> cause) {
    if (quietSweeps == 0) {
      System.getLogger("io.weft.node")
          .log(
              Level.WARNING,
              effect
                  + ", because the "
                  + address
                  + " is full: "
                  + cause.get()
                  + ". Consume from it or purge it, or raise that limit.");
    }
    quietSweeps = QUIET_SWEEPS;
  }

  /** The most queues that a message sent to it goes to. */
  abstract int countQueues();

  /** Whether producers should give way to its consumers for a moment; see {@code ConsumerPace}. */
  public abstract boolean isCatchingUp();

  /** Adds the destination's statistics, and those of its named subscriptions. */
  public abstract void describe(List<NodeSnapshot.Backlog> rows);

  /** Lists the queues that are to hold a message. */
  abstract void addQueues(StoredMessage message, ClientIdentity sender, List<MessageQueue> queues);

  /** Writes a message for plain subscribers. */
  void appendToLogs(StoredMessage message, long accepted, long origin) {}

  abstract boolean isConsumed();

  abstract boolean holdsNothing();

  /** Housekeeping, about once a second. */
  void sweep() {
    quietSweeps = Math.max(0, quietSweeps - 1);
  }

  abstract void clear();
}

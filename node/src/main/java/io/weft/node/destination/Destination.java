package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.selector.MessageSelector;
import io.weft.node.policy.Policy;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue or a topic. For the node's thread. */
public abstract sealed class Destination extends SendTarget permits QueueDestination, Topic {
  /** A destination is logged as full again only after it has not been for so many sweeps. */
  private static final int QUIET_SWEEPS = 600;

  private final Set<Runnable> onDeletion = new LinkedHashSet<>();
  private Policy policy;
  private List<Copy> copies = List.of();
  private List<Destination> reach = List.of(this);
  private int users;
  private boolean deleted;

  /** Sweeps until the destination may be logged as full again. */
  private int quietSweeps;

  /** The origin of the connection that made it, if it is temporary. */
  long owner;

  /** Whether the policies name it, so that it is never forgotten. */
  boolean isDeclared;

  /** Whether its name has syntax that is not read, because an earlier release stored it so. */
  boolean isLiteral;

  private record Copy(Destination target, @Nullable MessageSelector selector) {}

  Destination(Address address, Policy policy) {
    super(address);
    this.policy = policy;
  }

  public Policy policy() {
    return policy;
  }

  /**
   * Takes on a policy. {@code find} gives the targets of its forwards, which are declared, and so
   * need not be retained.
   */
  void setPolicy(Policy newPolicy, Function<Address, Destination> find) {
    policy = newPolicy;
    copies =
        policy.forwards().stream()
            .filter(forward -> !forward.target().equals(address()))
            .map(forward -> new Copy(find.apply(forward.target()), forward.selector()))
            .toList();
    reach = Stream.concat(Stream.of(this), copies.stream().map(Copy::target)).distinct().toList();
  }

  @Override
  public List<Destination> reach() {
    return reach;
  }

  final boolean forwards() {
    return !copies.isEmpty();
  }

  @Override
  final void route(StoredMessage message, ClientIdentity sender, Routing into) {
    boolean isForwarded = false;
    for (int i = 0; i < copies.size(); i++) {
      if (into.matches(copies.get(i).selector(), message)) {
        isForwarded = true;
        into.enter(copies.get(i).target(), message, sender);
      }
    }
    if (!isForwarded || !policy.forwardOnly()) {
      into.enter(this, message, sender);
    }
  }

  @Override
  public boolean isDeleted() {
    return deleted;
  }

  @Override
  public void retain() {
    users++;
  }

  @Override
  public void release() {
    users--;
  }

  @Override
  public void watch(Runnable listener) {
    onDeletion.add(listener);
  }

  @Override
  public void unwatch(Runnable listener) {
    onDeletion.remove(listener);
  }

  /** Whether nobody refers to it, and it is empty. */
  final boolean isUnused() {
    return users == 0 && !address().isTemporary() && holdsNothing();
  }

  /** Whether it stays while it is unused. */
  boolean isKept() {
    return isDeclared;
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
                  + address()
                  + " is full: "
                  + cause.get()
                  + ". Consume from it or purge it, or raise that limit.");
    }
    quietSweeps = QUIET_SWEEPS;
  }

  /** Adds every queue that a message which enters this destination may go to. */
  abstract void listQueues(List<MessageQueue> into);

  /** Adds the destination's statistics, and those of its named subscriptions. */
  public abstract void describe(List<NodeSnapshot.Backlog> rows);

  /** Lists the queues that are to hold a message. */
  abstract void addQueues(StoredMessage message, ClientIdentity sender, Routing into);

  /** Is told of each message that enters, as soon as it has been routed. */
  void onAccepted(StoredMessage message, ClientIdentity sender) {}

  /** Writes a message for plain subscribers. */
  void appendToLogs(StoredMessage message, long accepted, long origin) {}

  abstract boolean isConsumed();

  abstract boolean holdsNothing();

  /** Housekeeping, about once a second. */
  void sweep() {
    quietSweeps = Math.max(0, quietSweeps - 1);
  }

  final void sweep(MessageQueue queue) {
    queue.sweep();
    if (queue.takeHasDropped()) {
      warnOfFull(
          "The oldest messages are dropped",
          () -> "the " + queue.origin() + " has reached " + queue.load().quota());
    }
  }

  abstract void clear();
}

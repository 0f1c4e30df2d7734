package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.node.queue.StoredMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a producer sends to: one destination, or a composite of several. For the node's thread. */
public abstract sealed class SendTarget permits Destination, Composite {
  private final Address address;

  SendTarget(Address address) {
    this.address = address;
  }

  public Address address() {
    return address;
  }

  /** Keeps its destinations from being forgotten while they are empty. */
  public abstract void retain();

  public abstract void release();

  /** Every destination that a message sent here may enter, with those that policies forward to. */
  public abstract List<Destination> reach();

  /** The parts of a composite; empty for any other. */
  public List<Address> parts() {
    return List.of();
  }

  /** Adds the destinations and queues that a message sent here enters. */
  abstract void route(StoredMessage message, ClientIdentity sender, Routing into);

  /** Only a temporary destination is ever deleted while it is retained. */
  public boolean isDeleted() {
    return false;
  }

  /** Has a listener run at its deletion. */
  public void watch(Runnable listener) {}

  public void unwatch(Runnable listener) {}

  /** A destination in its reach that keeps producers from getting more credit, or null. */
  public final @Nullable Destination firstFull() {
    List<Destination> all = reach();
    for (int i = 0; i < all.size(); i++) {
      if (!all.get(i).hasRoom()) {
        return all.get(i);
      }
    }
    return null;
  }

  /** Whether producers should give way to its consumers for a moment; see {@code ConsumerPace}. */
  public boolean isCatchingUp() {
    return false;
  }
}

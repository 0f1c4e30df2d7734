package io.weft.node.transit;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.node.destination.Destinations;
import io.weft.node.destination.Homes;
import io.weft.node.destination.RefusedException;
import io.weft.node.destination.Router;
import io.weft.node.locate.Locator;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.partition.Sender;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.Store;
import io.weft.node.transaction.Parts;
import io.weft.node.transaction.TransactionCoordinator;
import io.weft.node.turn.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Runs a {@link Shipper} for each transit queue, and takes in other partitions' shipments. */
public final class Shipments {
  private final Set<Shipper> shippers = new LinkedHashSet<>();
  private final Context node;

  /** The parts of a node that shipping needs. For the node's thread. */
  public record Context(
      Scheduler scheduler,
      MessageHeap heap,
      Store store,
      Router router,
      Destinations destinations,
      Locator locator,
      Parts parts,
      TransactionCoordinator coordinator,
      Partitions partitions,
      long incarnation) {
    MemoryAccount account() {
      return heap.account();
    }
  }

  /** Call it once the journal has been replayed. */
  public Shipments(Context node) {
    this.node = node;
    node.destinations()
        .homes()
        .transits()
        .onEach(
            transit -> {
              Shipper shipper = new Shipper(transit, node);
              shippers.add(shipper);
              transit.watch(() -> shippers.remove(shipper));
              shipper.resume();
            });
  }

  /** Call it about once a second. */
  public void tick() {
    List.copyOf(shippers).forEach(Shipper::resume);
  }

  public void handle(PartitionCall.Shipping call, Consumer<Reply> answer) throws RefusedException {
    Homes.Arrival arrival = node.destinations().homes().arrivalOf(call.target());
    if (call instanceof PartitionCall.Ship ship) {
      take(ship, arrival);
      node.store().whenSynced(() -> answer.accept(Reply.DONE));
    } else {
      node.router().checkRoomToEnter(arrival, 0);
      answer.accept(new Reply.Room(node.incarnation()));
    }
  }

  private void take(PartitionCall.Ship ship, Homes.Arrival arrival) throws RefusedException {
    // An earlier run may have told the shipper's partition that this has been rolled back.
    if (ship.incarnation() != node.incarnation()) {
      throw new RefusedException(ErrorCode.ROLLED_BACK, "The partition has restarted");
    }
    node.coordinator().checkNotAborted(ship.transaction());
    node.router()
        .checkRoomToEnter(arrival, ship.messages().stream().mapToLong(each -> each.length).sum());
    // First, so that even a message that nothing journals shows only once the commit is synced.
    node.coordinator().commit(ship.transaction(), List.of(ship.partition()));
    for (int i = 0; i < ship.messages().size(); i++) {
      byte[] bytes = ship.messages().get(i);
      StoredMessage message = node.heap().take(bytes, 0, bytes.length);
      node.router()
          .enter(arrival, message, ship.senders().isEmpty() ? Sender.NONE : ship.senders().get(i));
      node.heap().release(message);
    }
  }
}

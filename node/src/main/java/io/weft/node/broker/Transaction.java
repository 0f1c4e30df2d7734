package io.weft.node.broker;

import io.weft.core.control.Problem;
import io.weft.core.settings.Printable;
import io.weft.node.destination.Destination;
import io.weft.node.destination.Refusal;
import io.weft.node.destination.Sender;
import io.weft.node.queue.Stored;
import java.util.ArrayList;
import java.util.List;

/** The sends of one session that wait for its commit. */
final class Transaction {
  private final List<Destination> destinations = new ArrayList<>();
  private final List<Stored> messages = new ArrayList<>();
  private final Broker broker;
  private boolean overLimit;

  Transaction(Broker broker) {
    this.broker = broker;
  }

  void stage(Destination destination, Stored message) {
    if (overLimit) {
      return;
    }
    destination.retain();
    destinations.add(destination);
    messages.add(message.retain());
    if (broker.heap.stage(message.footprint()) > broker.transactionLimit) {
      rollback();
      overLimit = true;
    }
  }

  void commit(Sender sender) throws Refusal {
    if (overLimit) {
      rollback();
      throw new Refusal(
          Problem.ROLLED_BACK,
          "The transaction was rolled back: uncommitted sends passed the node's transactionLimit of "
              + Printable.size(broker.transactionLimit));
    }
    for (int i = 0; i < messages.size(); i++) {
      broker.destinations.publish(destinations.get(i), messages.get(i), sender);
    }
    rollback();
  }

  void rollback() {
    destinations.forEach(Destination::release);
    for (Stored message : messages) {
      broker.heap.stage(-message.footprint());
      broker.heap.release(message);
    }
    destinations.clear();
    messages.clear();
    overLimit = false;
  }
}

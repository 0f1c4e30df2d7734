package io.weft.node.destination;

import io.weft.core.selector.MessageSelector;
import io.weft.node.queue.MessageHeap;
import io.weft.node.queue.MessageQueue;
import io.weft.node.queue.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one message goes. The object is reused. */
final class Routing {
  /** The destinations that the message enters, each once. */
  final List<Destination> destinations = new ArrayList<>(1);

  /**
   * The queues that are to hold it. A subscription is here once for each topic through which it
   * gets the message.
   */
  final List<MessageQueue> queues = new ArrayList<>();

  /** Whether one of the queues may be a transit queue that keeps its messages' senders. */
  boolean needsSender;

  private final MessageHeap heap;

  Routing(MessageHeap heap) {
    this.heap = heap;
  }

  /** Whether a selector, if there is one, matches a message. */
  boolean matches(@Nullable MessageSelector selector, StoredMessage message) {
    return selector == null || selector.matches(heap.view(message), 1);
  }

  void enter(Destination destination, StoredMessage message, ClientIdentity sender) {
    if (!destinations.contains(destination)) {
      destinations.add(destination);
      destination.addQueues(message, sender, this);
    }
  }

  /** Hands the transit queues that keep their messages' senders to another routing. */
  void moveSenderKeepers(Routing into) {
    for (Destination each : destinations) {
      if (each instanceof Transit transit
          && transit.target().keepsSenders()
          && queues.remove(transit.queue())) {
        into.destinations.add(transit);
        into.queues.add(transit.queue());
      }
    }
    needsSender = false;
  }

  void clear() {
    needsSender = false;
    destinations.clear();
    queues.clear();
  }
}

package io.weft.node.destination;

import io.weft.core.message.Address;
import io.weft.node.queue.Heap;
import io.weft.node.queue.QueueContext;
import io.weft.node.queue.Stored;
import io.weft.node.turn.Agenda;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Moves messages to {@code DLQ} and {@code ExpiryQueue}, marked as Artemis marks them. */
public final class DeadLetters implements QueueContext.Discards {
  static final Address DLQ = new Address(Address.Kind.QUEUE, "DLQ");

  private static final String EXPIRY_QUEUE = "ExpiryQueue";
  static final String ORIGINAL_ADDRESS = "_AMQ_ORIG_ADDRESS";

  private final Destinations destinations;
  private final Agenda agenda;
  private final Heap heap;
  private final Set<String> warned = new HashSet<>();

  DeadLetters(Destinations destinations, Agenda agenda, Heap heap) {
    this.destinations = destinations;
    this.agenda = agenda;
    this.heap = heap;
  }

  /** Nobody is owed an expired message, so one that would crowd out live ones is dropped. */
  @Override
  public void expired(Address from, Stored message) {
    moveIfRoom(
        message,
        EXPIRY_QUEUE,
        Map.of(ORIGINAL_ADDRESS, from.name(), "_AMQ_ACTUAL_EXPIRY", agenda.now()));
  }

  /** Takes a plain subscriber's failure if there is room: nothing would slow a flood of them. */
  public void offer(Address from, Stored message) {
    moveIfRoom(message, DLQ.name(), Map.of(ORIGINAL_ADDRESS, from.name()));
  }

  private void moveIfRoom(Stored message, String queue, Map<String, Object> marks) {
    QueueDestination target = destinations.queue(queue);
    boolean needsDisk = destinations.publisher().needsJournal(message);
    if (target.hasRoom()
        && (!needsDisk || destinations.context().store().hasRoomFor(message.footprint()))) {
      move(message, target, marks);
    } else if (warned.add(queue)) {
      System.getLogger("io.weft.node")
          .log(
              Level.WARNING,
              queue
                  + " is full, so expired messages and plain subscribers' failures that are meant for it are dropped");
    }
  }

  @Override
  public void undeliverable(Address from, Stored message) {
    move(message, destinations.queue(DLQ.name()), Map.of(ORIGINAL_ADDRESS, from.name()));
  }

  private void move(Stored message, QueueDestination target, Map<String, Object> marks) {
    byte[] marked = heap.view(message).rerouted(marks);
    Stored copy = heap.store(marked, 0, marked.length);
    destinations.publisher().publish(target, copy, Sender.NODE, false);
    heap.release(copy);
  }
}

package io.weft.node.queue;

import io.weft.core.control.Redelivery;
import io.weft.core.message.Address;
import io.weft.node.turn.Agenda;

/** What all of a node's queues share. */
public record QueueContext(Agenda agenda, Heap heap, Redelivery redelivery, Discards discards) {
  /** Takes the messages that no consumer will get. */
  public interface Discards {
    void expired(Address from, Stored message);

    void undeliverable(Address from, Stored message);
  }
}

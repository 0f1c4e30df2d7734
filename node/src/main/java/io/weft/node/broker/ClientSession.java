package io.weft.node.broker;

import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.Destination;
import io.weft.node.queue.StoredMessage;
import io.weft.node.store.ProducerSequence;
import java.util.HashSet;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The node's side of one session: its transaction, and how far its sends are confirmed. */
final class ClientSession {
  final int id;
  final ProducerSequence producerSequence;
  final Transaction local;

  /** The global transaction that it is working in. */
  @Nullable XaBranch branch;

  /** Those in which it has suspended its work. */
  final Set<XaBranch> suspended = new HashSet<>();

  /** There was no room for a send, so that all after it are dropped until the client resumes. */
  boolean stalled;

  /** Counts its transactions' ends, which a large message that is arriving must not outlive. */
  long breaks;

  boolean receivingLargeMessage;

  /** The numbers of the sends whose confirmations wait for a sync: a ring, oldest first. */
  private long[] unsynced = {};

  private int oldest;
  private int waiting;

  /** To be run once for each of them. */
  final Runnable onSynced;

  /** Sends up to here are safe; the client has been told up to {@link #told}. */
  long safe;

  long told;
  boolean closed;

  ClientSession(
      int id,
      ProducerSequence producerSequence,
      Transaction local,
      ObjLongConsumer<ClientSession> onSafe) {
    onSynced = () -> onSafe.accept(this, takeOldest());
    this.id = id;
    this.producerSequence = producerSequence;
    this.local = local;
  }

  boolean isAwaitingSync() {
    return waiting > 0;
  }

  void awaitSync(long sequence) {
    if (waiting == unsynced.length) {
      long[] larger = new long[2 * waiting + 1];
      for (int i = 0; i < waiting; i++) {
        larger[i] = unsynced[(oldest + i) % waiting];
      }
      unsynced = larger;
      oldest = 0;
    }
    unsynced[(oldest + waiting++) % unsynced.length] = sequence;
  }

  private long takeOldest() {
    long sequence = unsynced[oldest];
    oldest = (oldest + 1) % unsynced.length;
    waiting--;
    return sequence;
  }

  /** The transaction that its sends go to now. */
  Transaction work() {
    return branch == null ? local : branch.work;
  }

  void stage(Destination destination, StoredMessage message, ClientIdentity sender) {
    if (branch == null) {
      local.stage(destination, message, sender);
    } else if (!branch.isDoomed()) {
      branch.work.stage(destination, message, sender);
    }
  }
}

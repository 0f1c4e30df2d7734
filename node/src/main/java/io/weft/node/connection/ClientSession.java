package io.weft.node.connection;

import io.weft.node.store.ProducerSequence;
import io.weft.node.transaction.SessionTransactions;
import io.weft.node.transaction.Transaction;
import java.util.function.ObjLongConsumer;

/** The node's side of one session: its transaction, and how far its sends are confirmed. */
final class ClientSession {
  final int id;
  final ProducerSequence producerSequence;
  final SessionTransactions transactions;

  /** Whether the node had no room for a send. Later sends are dropped until the client resumes. */
  boolean stalled;

  /**
   * Counts the session's rollbacks and XA ends. A transacted large message is dropped if this
   * changes while it arrives, since its transaction is over.
   */
  long breaks;

  boolean receivingLargeMessage;

  /** The numbers of the sends whose confirmations wait for a sync: a ring, oldest first. */
  private long[] unsynced = {};

  private int oldest;
  private int waiting;

  /** The sync callback, to be run once for each send in {@link #unsynced}. */
  final Runnable onSynced;

  /** Sends up to this number may be confirmed; the client has been told up to {@link #told}. */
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
    transactions = new SessionTransactions(local);
  }

  boolean isAwaitingSync() {
    return waiting > 0;
  }

  /**
   * Whether the last thing that the session did was a send on this link, and that send may be
   * confirmed. What it did on an earlier link is known only after a sync.
   */
  boolean isAllConfirmed() {
    return safe > 0 && safe == producerSequence.sequence() && !stalled;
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
}

package io.weft.node.queue;

/**
 * A message that a queue has taken over from a {@link Bypass}, and keeps for the consumer to which
 * it was going. Do one of these things with it, once. For the node's thread.
 */
public final class TakenMessage {
  private final Chunk chunk;
  private final int index;

  TakenMessage(Chunk chunk, int index) {
    this.chunk = chunk;
    this.index = index;
  }

  /** The consumer has acknowledged it meanwhile. */
  public void remove() {
    chunk.queue().remove(chunk, index);
  }

  /** Makes it ready for any consumer. */
  public void restore() {
    chunk.queue().restore(chunk, index);
  }

  /** Makes it ready for any consumer, flagged as redelivered. */
  public void restoreFlagged() {
    chunk.queue().doubt(chunk, index);
  }

  /** The consumer has it, or may have, as its next delivery. */
  public void countAsDelivered(QueueConsumer consumer) {
    consumer.adopt(chunk, index);
  }

  /** Sends it to the consumer, whatever its credit. If that must wait, does nothing and says so. */
  public boolean tryDeliver(QueueConsumer consumer) {
    return consumer.tryDeliver(chunk, index);
  }
}

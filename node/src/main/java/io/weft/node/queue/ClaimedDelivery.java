package io.weft.node.queue;

/**
 * A delivered message that a global transaction has taken over from its consumer. Settle it once.
 */
public final class ClaimedDelivery {
  private final MessageQueue queue;
  private final Chunk chunk;
  private final int index;
  private final ConsumerOptions consumer;

  ClaimedDelivery(Chunk chunk, int index, ConsumerOptions consumer) {
    queue = chunk.queue();
    this.consumer = consumer;
    this.chunk = chunk;
    this.index = index;
    queue.addHolder();
  }

  /** The message's hold in the journal, or a negative number if it has none. */
  public long id() {
    return chunk.ids[index];
  }

  public void acknowledge() {
    queue.remove(chunk, index);
    queue.removeHolder();
  }

  public void fail() {
    queue.fail(chunk, index, consumer);
    queue.removeHolder();
  }
}

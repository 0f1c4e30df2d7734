package io.weft.node.queue;

import io.weft.node.store.MessageOutline;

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

  /** How many of a user's {@link StoredBytes} the message is. */
  public long bytesOf(String user) {
    return chunk.bytesOf(MessageOutline.hash(user), index);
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

package io.weft.node.queue;

/** A reference to one message's place in a queue, by which it can be found again later. */
record Slot(Chunk chunk, long position) {
  static Slot of(Chunk chunk, int index) {
    return new Slot(chunk, chunk.base + index);
  }

  int index() {
    return (int) position & (Chunk.SIZE - 1);
  }

  long id() {
    return chunk.ids[index()];
  }

  long arrival() {
    return chunk.arrival(index());
  }

  int length() {
    return chunk.lengths[index()];
  }

  /** Whether its message is still in the queue, though the chunk may have been used again. */
  boolean isLive() {
    return chunk.base == position - index() && (chunk.live & 1L << index()) != 0;
  }
}

package io.weft.node.queue;

import org.jspecify.annotations.Nullable;

/** How far one consumer has looked along one lane: nothing before it is for that consumer. */
final class Cursor {
  final QueueConsumer owner;

  /** A chunk at or before the position; null means the lane's first. */
  @Nullable Chunk chunk;

  long position;

  Cursor(QueueConsumer owner) {
    this.owner = owner;
  }

  int index() {
    return (int) position & (Chunk.SIZE - 1);
  }

  void rewind() {
    chunk = null;
    position = 0;
  }
}

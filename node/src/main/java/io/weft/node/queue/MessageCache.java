package io.weft.node.queue;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The messages that are on disk and also in the heap. When there are too many, those that have been
 * there longest are dropped, to be read again when they are needed.
 */
public final class MessageCache {
  private final Set<Chunk> chunks = new LinkedHashSet<>();
  private final MessageHeap heap;

  MessageCache(MessageHeap heap) {
    this.heap = heap;
  }

  void put(Chunk chunk, int index, StoredMessage message) {
    heap.addCached(message);
    chunk.setMessage(index, message);
    if (chunk.cached == 0) {
      chunks.add(chunk);
    }
    chunk.cached |= 1L << index;
  }

  void drop(Chunk chunk, int index) {
    StoredMessage message = chunk.message(index);
    if (message != null) {
      heap.releaseCached(message);
      chunk.setMessage(index, null);
      chunk.cached &= ~(1L << index);
      if (chunk.cached == 0) {
        chunks.remove(chunk);
      }
    }
  }

  /**
   * Drops the oldest messages while the cache is over its limit. Called after a turn's deferred
   * tasks, so that what has just been read is used first.
   */
  public void evict() {
    while (heap.isCacheFull() && !chunks.isEmpty()) {
      dropOldest();
    }
  }

  void clear() {
    while (!chunks.isEmpty()) {
      dropOldest();
    }
  }

  private void dropOldest() {
    Chunk oldest = chunks.iterator().next();
    while (oldest.cached != 0) {
      drop(oldest, Long.numberOfTrailingZeros(oldest.cached));
    }
    oldest.shrink();
  }
}

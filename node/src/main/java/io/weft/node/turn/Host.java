package io.weft.node.turn;

import io.weft.core.codec.HeapRegions;
import io.weft.core.ring.Region;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * The clock, background threads and memory that the node's logic depends on. A simulation can stand
 * in for it.
 */
public interface Host {
  /** Work that may block. */
  interface Job<T> {
    T run() throws IOException;
  }

  /**
   * A queue of background jobs. Jobs of one line run in order, and do not wait for those of
   * another.
   */
  enum Line {
    GENERAL,
    /** Making and sharing rings, which can take seconds on a fabric. */
    RINGS,
    SPILL,
    JOURNAL,
    PAGING,
    COMPACTION
  }

  /** When a queue gets direct paths. Only tests use any but the first. */
  enum PathMode {
    AFTER_STEADY_TRAFFIC,
    AT_ONCE,
    /** They come and go every few milliseconds. */
    AT_RANDOM
  }

  /** Milliseconds since the epoch. */
  long millis();

  /** A clock for timing the disk. While it stands still, no batch is held back for group commit. */
  default long nanos() {
    return 0;
  }

  /** Runs a job off the node's thread, and then one of the callbacks on it. */
  <T> void offload(Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure);

  default <T> void offload(Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    offload(Line.GENERAL, job, onDone, onFailure);
  }

  /** Memory for a ring. Called from a job. */
  Region allocate(int size);

  /** The largest new ring that subscribers could read on every transport that is in use. */
  default int largestRing() {
    return Integer.MAX_VALUE;
  }

  /** Runs a tear-down step off the node's thread. */
  default void dispose(Line line, Runnable step) {
    offload(
        line,
        () -> {
          step.run();
          return true;
        },
        done -> {},
        failure -> {});
  }

  /**
   * Tells the process's other nodes what this one keeps in the heap, and returns what they keep.
   */
  default long shareHeap(long kept) {
    return 0;
  }

  default PathMode pathMode() {
    return PathMode.AFTER_STEADY_TRAFFIC;
  }

  /** The most of the process's heap that this partition may fill. */
  default long maxHeap() {
    return Runtime.getRuntime().maxMemory();
  }

  /** How the process's garbage collector lays out large arrays. */
  default HeapRegions regions() {
    return HeapRegions.NONE;
  }
}

package io.weft.fallback.memory;

import io.weft.core.wait.Bell;
import java.io.IOException;

/**
 * How one end of a {@link MemoryLink} wakes the other. Only the thread that is using the link may
 * call.
 */
public interface Doorbell {
  /** Sets the bell to ring when the other end rings, closes or dies. */
  void attach(Bell bell) throws IOException;

  void ring();

  /**
   * Whether the other end has died or dropped its socket. No system call unless a bell has rung.
   */
  boolean isPeerGone();

  /** Wakes the other end for the last time. */
  void close();
}

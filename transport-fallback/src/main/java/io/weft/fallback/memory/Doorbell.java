package io.weft.fallback.memory;

import io.weft.core.wait.Bell;
import java.io.IOException;

/** How one end of a {@link MemoryLink} wakes the other. Called by the link's user. */
public interface Doorbell {
  /** Names the bell that the other end's ring, close or death is to reach. */
  void attach(Bell bell) throws IOException;

  void ring();

  /** Whether the other end has gone without a word. No system call unless a bell has rung. */
  boolean isCut();

  /** Wakes the other end for the last time. */
  void close();
}

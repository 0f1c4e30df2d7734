package io.weft.fallback.memory;

import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingShare;
import java.util.concurrent.atomic.AtomicBoolean;

/** The node's reference to a ring that a client reads in place. */
final class MemoryShare implements RingShare {
  private final byte[] descriptor;
  private final Announcer announcer;
  private final Runnable release;
  private final AtomicBoolean closed = new AtomicBoolean();

  MemoryShare(byte[] descriptor, Announcer announcer, Runnable release) {
    this.descriptor = descriptor;
    this.announcer = announcer;
    this.release = release;
  }

  @Override
  public byte[] descriptor() {
    return descriptor.clone();
  }

  @Override
  public Announcer announcer() {
    return announcer;
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      release.run();
    }
  }
}

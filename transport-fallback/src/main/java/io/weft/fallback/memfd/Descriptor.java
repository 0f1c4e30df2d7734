package io.weft.fallback.memfd;

import static io.weft.fallback.memfd.SystemCalls.libc;

import java.io.IOException;

/** A file descriptor that can be sent to another process. Any thread may call. */
public sealed class Descriptor implements AutoCloseable permits Memfd {
  private final int number;
  private boolean closed;

  Descriptor(int number) {
    this.number = number;
  }

  /** The caller sees to it that nobody closes it while the number is in use. */
  final synchronized int descriptor() throws IOException {
    if (closed) {
      throw new IOException("the descriptor is closed");
    }
    return number;
  }

  /** Closes the descriptor. A second call does nothing. */
  @Override
  public final synchronized void close() {
    if (!closed) {
      closed = true;
      libc().close(number);
    }
  }
}

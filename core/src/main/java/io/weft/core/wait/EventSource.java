package io.weft.core.wait;

/**
 * Events that can be polled without a system call, but that wake a {@link Sleeper} only if they
 * were asked to, as an RDMA completion queue's do. The sleeper's thread calls.
 */
public interface EventSource {
  /** Rings the bells for what has happened. */
  void poll();

  /** Does the same, having made sure that the next event makes a watched channel readable. */
  void arm();
}

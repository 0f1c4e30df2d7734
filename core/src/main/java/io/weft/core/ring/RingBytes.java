package io.weft.core.ring;

/** The memory that a {@link LogWriter} writes to, addressed by position in the log. */
public interface RingBytes {
  /** A power of two. */
  int capacity();

  void write(long position, byte[] source, int offset, int length);

  void read(long position, byte[] target, int offset, int length);

  /** Lets readers see all that was written before this position. */
  void publish(long head);
}

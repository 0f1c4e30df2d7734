package io.weft.core.ring;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The newest bytes of a topic's log. The node's thread writes; any thread, process or RDMA adapter
 * may read, and may then see bytes that are being overwritten, which {@link LogRecord} detects.
 *
 * <pre>
 *   0  head: the log position after the last whole record
 * 128  capacity bytes; log position p is at 128 + p % capacity
 * </pre>
 */
public final class Ring implements RingBytes {
  /** Where the log's bytes start in the region. */
  public static final int DATA_OFFSET = 128;

  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final long id;
  private final Region region;
  private final ByteBuffer buffer;
  private final int capacity;

  /** Lays a ring over a region of {@link #DATA_OFFSET} plus a power of two bytes. */
  public Ring(long id, Region region) {
    this.id = id;
    this.region = region;
    buffer = region.buffer();
    capacity = buffer.capacity() - DATA_OFFSET;
    if (capacity <= 0 || Integer.bitCount(capacity) != 1) {
      throw new IllegalArgumentException("A ring cannot hold " + capacity + " bytes");
    }
  }

  /** The ring's id, which the same incarnation of a node never reuses. */
  public long id() {
    return id;
  }

  public Region region() {
    return region;
  }

  @Override
  public int capacity() {
    return capacity;
  }

  /** A new buffer over the log's bytes, for {@link #frame}. */
  public ByteBuffer data() {
    return buffer.slice(DATA_OFFSET, capacity);
  }

  /**
   * Sets a {@link #data} buffer to so many bytes from a log position, or to those before the ring's
   * end.
   */
  public ByteBuffer frame(ByteBuffer data, long position, long length) {
    int index = (int) position & (capacity - 1);
    return data.clear().position(index).limit(index + (int) Math.min(length, capacity - index));
  }

  public long head() {
    return (long) LONG.getVolatile(buffer, 0);
  }

  /**
   * Publishes a new head. The write is volatile, so that it is ordered before the read of a
   * reader's sleeping flag.
   */
  @Override
  public void publish(long head) {
    LONG.setVolatile(buffer, 0, head);
  }

  /** Writes up to a capacity's worth of bytes at a log position. */
  @Override
  public void write(long position, byte[] source, int offset, int length) {
    int index = (int) position & (capacity - 1);
    int first = Math.min(length, capacity - index);
    buffer.put(DATA_OFFSET + index, source, offset, first);
    if (first < length) {
      buffer.put(DATA_OFFSET, source, offset + first, length - first);
    }
  }

  /** Copies up to a capacity's worth of bytes from where a log position is, or was. */
  @Override
  public void read(long position, byte[] target, int offset, int length) {
    int index = (int) position & (capacity - 1);
    int first = Math.min(length, capacity - index);
    buffer.get(DATA_OFFSET + index, target, offset, first);
    if (first < length) {
      buffer.get(DATA_OFFSET, target, offset + first, length - first);
    }
  }
}

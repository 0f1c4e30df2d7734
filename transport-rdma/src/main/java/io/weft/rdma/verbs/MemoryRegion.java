package io.weft.rdma.verbs;

import java.nio.ByteBuffer;
import java.util.Objects;

/** Registered memory. The buffer is still safe to touch after the registration is closed. */
public final class MemoryRegion implements AutoCloseable {
  private final Handle handle;
  private final ByteBuffer buffer;
  private final long address;
  private final int localKey;
  private final int remoteKey;

  MemoryRegion(long pointer, ByteBuffer buffer, Runnable onUnpinned) {
    this.buffer = buffer;
    handle =
        new Handle(
            pointer,
            region -> {
              Ibverbs.CALL.ibvDeregMr(region);
              onUnpinned.run();
            });
    address = Native.address(buffer);
    localKey = Native.intAt(pointer + Abi.Mr.LKEY);
    remoteKey = Native.intAt(pointer + Abi.Mr.RKEY);
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  public long address() {
    return address;
  }

  public int remoteKey() {
    return remoteKey;
  }

  /** Writes the {@code ibv_sge} that names a part of this memory. */
  void describe(int offset, int length, ByteBuffer struct, int at) {
    Objects.checkFromIndexSize(offset, length, buffer.capacity());
    struct.putLong(at + Abi.Sge.ADDR, address + offset);
    struct.putInt(at + Abi.Sge.LENGTH, length);
    struct.putInt(at + Abi.Sge.LKEY, localKey);
  }

  @Override
  public void close() {
    handle.close();
  }
}

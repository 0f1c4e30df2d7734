package io.weft.rdma.verbs;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A protection domain: its queue pairs can use its memory, and no others can. */
public final class ProtectionDomain implements AutoCloseable {
  private static final int PAGE = 4096;

  final Handle handle;

  private final String device;

  ProtectionDomain(String device, long pointer) {
    this.device = device;
    handle = new Handle(pointer, Ibverbs.CALL::ibvDeallocPd);
  }

  /** Registers new memory that the device may write and no peer can reach. */
  public MemoryRegion allocate(int size) throws IOException {
    ByteBuffer memory;
    try {
      memory = ByteBuffer.allocateDirect(size + 2 * PAGE).alignedSlice(PAGE).slice(0, size);
    } catch (OutOfMemoryError e) {
      throw new IOException("No direct memory is left. Raise -XX:MaxDirectMemorySize.", e);
    }
    return register(memory.order(ByteOrder.LITTLE_ENDIAN), Abi.IBV_ACCESS_LOCAL_WRITE);
  }

  /** Registers a direct buffer that peers may read, and nobody may write through the device. */
  public MemoryRegion expose(ByteBuffer memory) throws IOException {
    return register(memory, Abi.IBV_ACCESS_REMOTE_READ);
  }

  private MemoryRegion register(ByteBuffer memory, int access) throws IOException {
    return handle.use(
        domain -> {
          long region =
              Ibverbs.CALL.ibvRegMr(domain, Native.address(memory), memory.capacity(), access);
          if (region == 0) {
            throw cannotRegister(memory.capacity(), Native.errno());
          }
          return new MemoryRegion(region, memory);
        });
  }

  private IOException cannotRegister(int size, int errno) {
    String cause =
        errno == Abi.ENOMEM || errno == Abi.EPERM
            ? "the locked-memory limit is " + LockedMemory.describe() + ". " + LockedMemory.REMEDY
            : Native.LIBC.strerror(errno);
    return new IOException(
        "Cannot register " + Printable.size(size) + " on " + device + ": " + cause);
  }

  /** Makes the address by which datagrams are sent to a group that has been joined. */
  public GroupAddress addressOf(CmEvent joined) throws IOException {
    long pointer =
        handle.use(
            domain ->
                Native.checkPointer(
                    "ibv_create_ah", Ibverbs.CALL.ibvCreateAh(domain, joined.addressAttributes())));
    return new GroupAddress(pointer, joined.queuePairNumber(), joined.queueKey());
  }

  @Override
  public void close() {
    handle.close();
  }
}

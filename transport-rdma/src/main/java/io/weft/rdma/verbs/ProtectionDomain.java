package io.weft.rdma.verbs;

import com.kenai.jffi.PageManager;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A protection domain: its queue pairs can use its memory, and no others can. Each registration is
 * charged to the process's {@link PinBudget} in whole pages, as the kernel counts it.
 */
public final class ProtectionDomain implements AutoCloseable {
  private static final int PAGE = (int) PageManager.getInstance().pageSize();
  private static final PinBudget BUDGET = PinBudget.PROCESS;

  /** Memory that need not exist until the budget has room for it. */
  private interface Memory {
    ByteBuffer get() throws IOException;
  }

  final Handle handle;

  private final String device;
  private final int readTarget;

  ProtectionDomain(Device device, long pointer) {
    this.device = device.name();
    // iWARP answers a Read with a write to its target.
    readTarget = Abi.IBV_ACCESS_LOCAL_WRITE | (device.isIwarp() ? Abi.IBV_ACCESS_REMOTE_WRITE : 0);
    handle = new Handle(pointer, Ibverbs.CALL::ibvDeallocPd);
  }

  /** Registers new memory for sends and receives, which no peer can read or write. */
  public MemoryRegion allocate(int size, Need need) throws IOException {
    return register(() -> newPages(size), 0, size, Abi.IBV_ACCESS_LOCAL_WRITE, need);
  }

  /** Registers new memory for this end's Reads to land in, which no peer can read. */
  public MemoryRegion allocateReadTarget(int size, Need need) throws IOException {
    return register(() -> newPages(size), 0, size, readTarget, need);
  }

  /** Registers new memory as {@link #expose} does. */
  public MemoryRegion allocateExposed(int size) throws IOException {
    return register(() -> newPages(size), 0, size, Abi.IBV_ACCESS_REMOTE_READ, Need.OPTIONAL);
  }

  /** Registers a direct buffer that peers may read, and nobody may write through the device. */
  public MemoryRegion expose(ByteBuffer memory) throws IOException {
    int inPage = (int) (Native.address(memory) & (PAGE - 1));
    return register(
        () -> memory, inPage, memory.capacity(), Abi.IBV_ACCESS_REMOTE_READ, Need.OPTIONAL);
  }

  static long inWholePages(long bytes) {
    return (bytes + PAGE - 1) / PAGE * PAGE;
  }

  private static ByteBuffer newPages(int size) throws IOException {
    try {
      ByteBuffer pages = ByteBuffer.allocateDirect(size + 2 * PAGE).alignedSlice(PAGE);
      return pages.slice(0, size).order(ByteOrder.LITTLE_ENDIAN);
    } catch (OutOfMemoryError e) {
      throw new IOException("No direct memory is left. Raise -XX:MaxDirectMemorySize.", e);
    }
  }

  private MemoryRegion register(Memory source, int inPage, int size, int access, Need need)
      throws IOException {
    long pinned = inWholePages((long) inPage + size);
    if (!BUDGET.tryCharge(pinned, need)) {
      throw cannotRegister(size, BUDGET.explain(need), need);
    }
    try {
      ByteBuffer memory = source.get();
      long region = handle.use(domain -> pin(domain, memory, access, need));
      ProcessMetric.PINNED_BYTES.add(pinned);
      return new MemoryRegion(
          region,
          memory,
          () -> {
            ProcessMetric.PINNED_BYTES.add(-pinned);
            BUDGET.refund(pinned, need);
          });
    } catch (IOException | RuntimeException e) {
      BUDGET.refund(pinned, need);
      throw e;
    }
  }

  private long pin(long domain, ByteBuffer memory, int access, Need need) throws IOException {
    long region = Ibverbs.CALL.ibvRegMr(domain, Native.address(memory), memory.capacity(), access);
    if (region != 0) {
      return region;
    }
    int errno = Native.errno();
    String cause =
        errno == Abi.ENOMEM || errno == Abi.EPERM
            ? LockedMemory.describe(LockedMemory.limit()) + ". " + LockedMemory.REMEDY
            : Native.LIBC.strerror(errno);
    throw cannotRegister(memory.capacity(), cause, need);
  }

  private IOException cannotRegister(int size, String cause, Need need) {
    return BUDGET.refusal(
        "Cannot register " + Printable.size(size) + " on " + device + ": " + cause, need);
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

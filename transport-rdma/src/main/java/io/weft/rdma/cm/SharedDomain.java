package io.weft.rdma.cm;

import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionChannel;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.GroupAddress;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.ProtectionDomain;
import io.weft.rdma.verbs.QueueMemory;
import io.weft.rdma.verbs.QueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A reference-counted protection domain on one device, which lives until its creator and all its
 * users have closed it. Any peer connected in a domain can read all memory that is exposed in it.
 * Any thread may call.
 */
public final class SharedDomain implements AutoCloseable {
  /**
   * The inline sizes to try, in order. A device refuses a size above its limit, and does not report
   * the limit.
   */
  private static final List<Integer> INLINE_SIZES = List.of(256, 128, 64, 32);

  /** The size of a buffer for a large message's fragment. */
  public static final int FRAGMENT_SIZE = 256 * 1024;

  /** The sizes of the buffers that a link has only while it is busy. */
  public static final int BUSY_RECEIVE_SIZE = 128 * 1024;

  public static final int BUSY_SEND_SIZE = 64 * 1024;

  private static final int MOST_FRAGMENTS = 32;

  private final ResourceScope scope;
  private final CompletionChannel rareEvents;
  private final Device device;
  private final ProtectionDomain protection;
  private final InetAddress address;
  private final BufferPool exposedBuffers;
  private final BufferPool privateBuffers;
  private final BufferPool busyReceiveBuffers;
  private final BufferPool busySendBuffers;

  private SharedDomain(ResourceScope scope, CmId bound) throws IOException {
    this.scope = scope;
    Fabric.OpenDevice open = scope.fabric().deviceOf(bound);
    device = open.device();
    rareEvents = open.rareEvents();
    protection = scope.own(device.newDomain());
    address = bound.localAddress().getAddress();
    exposedBuffers = newPool(MOST_FRAGMENTS, () -> protection.allocateExposed(FRAGMENT_SIZE));
    privateBuffers =
        newPool(MOST_FRAGMENTS, () -> protection.allocateReadTarget(FRAGMENT_SIZE, Need.OPTIONAL));
    busyReceiveBuffers =
        newPool(Integer.MAX_VALUE, () -> protection.allocate(BUSY_RECEIVE_SIZE, Need.BUSY));
    busySendBuffers =
        newPool(Integer.MAX_VALUE, () -> protection.allocate(BUSY_SEND_SIZE, Need.BUSY));
  }

  private BufferPool newPool(int mostBuffers, BufferPool.Source source) {
    return scope.own(new BufferPool(scope, mostBuffers, source));
  }

  /** Makes a domain on the device that an id is bound to. */
  public static SharedDomain on(CmId bound) throws IOException {
    return ResourceScope.build(scope -> new SharedDomain(scope, bound));
  }

  /**
   * Adds a reference, which the caller must close. Returns false if the last one is already closed.
   */
  public boolean tryRetain() {
    return scope.tryRetain();
  }

  /** Adds a step to run on the control thread when the domain is freed. */
  public void onFree(Runnable step) {
    scope.onFree(step);
  }

  public Device device() {
    return device;
  }

  /** The local address by which the device was found. */
  public InetAddress address() {
    return address;
  }

  /** Large buffers that this domain's peers can read. */
  public BufferPool exposedBuffers() {
    return exposedBuffers;
  }

  /** Large buffers to read into. */
  public BufferPool privateBuffers() {
    return privateBuffers;
  }

  public BufferPool busyReceiveBuffers() {
    return busyReceiveBuffers;
  }

  public BufferPool busySendBuffers() {
    return busySendBuffers;
  }

  /** Registers fresh memory for an owner's sends and receives. */
  public MemoryRegion allocate(ResourceScope owner, int size, Need need) throws IOException {
    owner.keep(scope);
    return owner.own(protection.allocate(size, need));
  }

  /** Registers fresh memory for an owner's Reads to land in. */
  public MemoryRegion allocateReadTarget(ResourceScope owner, int size, Need need)
      throws IOException {
    owner.keep(scope);
    return owner.own(protection.allocateReadTarget(size, need));
  }

  /** Lets this domain's peers read a buffer, for as long as its owner lives. */
  public MemoryRegion expose(ResourceScope owner, ByteBuffer memory) throws IOException {
    owner.keep(scope);
    return owner.own(protection.expose(memory));
  }

  /**
   * Creates the address handle of a joined group. The caller must close it before releasing the
   * domain.
   */
  public GroupAddress addressOf(CmEvent joined) throws IOException {
    return protection.addressOf(joined);
  }

  /** Makes the completion queue of one optional queue pair. */
  public CompletionQueue newCompletions(
      ResourceScope owner, CompletionChannel channel, int entries, Runnable onEvent)
      throws IOException {
    owner.own(QueueMemory.chargeCompletions(device, entries, Need.OPTIONAL));
    return owner.own(device.newQueue(channel, entries, onEvent));
  }

  /**
   * The device's channel for completions that are rarely waited for. The control thread takes its
   * events.
   */
  public CompletionChannel rareEvents() {
    return rareEvents;
  }

  /** Gives an id its queue pair, which may hold fewer requests than were wanted. */
  public QueuePair newPair(
      ResourceScope owner,
      CmId id,
      CompletionQueue completions,
      int wantedSends,
      int wantedReceives,
      Need need)
      throws IOException {
    int sends = Math.min(wantedSends, device.maxRequests());
    int receives = Math.min(wantedReceives, device.maxRequests());
    owner.keep(scope);
    owner.own(QueueMemory.chargePair(device, sends, receives, need));
    for (int inline : INLINE_SIZES) {
      try {
        return owner.own(id.newQueuePair(protection, completions, sends, receives, inline));
      } catch (IOException tooMuch) {
        // Try a smaller inline size. Any other cause of failure recurs in the last attempt, below.
      }
    }
    return owner.own(id.newQueuePair(protection, completions, sends, receives, 0));
  }

  @Override
  public void close() {
    scope.close();
  }
}

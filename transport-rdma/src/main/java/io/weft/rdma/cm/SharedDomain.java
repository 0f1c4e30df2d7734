package io.weft.rdma.cm;

import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.GroupAddress;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.ProtectionDomain;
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

  private final ResourceScope scope;
  private final Device device;
  private final ProtectionDomain protection;
  private final InetAddress address;
  private final BufferPool exposedBuffers;
  private final BufferPool privateBuffers;

  private SharedDomain(ResourceScope scope, CmId bound) throws IOException {
    this.scope = scope;
    device = scope.fabric().deviceOf(bound);
    protection = scope.own(device.newDomain());
    address = bound.localAddress().getAddress();
    exposedBuffers = scope.own(new BufferPool(scope, protection::allocateExposed));
    privateBuffers =
        scope.own(new BufferPool(scope, size -> protection.allocate(size, Need.OPTIONAL)));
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

  /** Registers fresh private memory that an owner cannot do without. */
  public MemoryRegion allocate(ResourceScope owner, int size) throws IOException {
    return allocate(owner, size, Need.ESSENTIAL);
  }

  /** Registers fresh private memory for an owner. */
  public MemoryRegion allocate(ResourceScope owner, int size, Need need) throws IOException {
    owner.keep(scope);
    return owner.own(protection.allocate(size, need));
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

  /** A queue pair with its completion queue. */
  public record Queues(QueuePair pair, CompletionQueue completions) {}

  /**
   * Gives an id its queue pair, with room to complete every request that can be in flight.
   *
   * @param onEvent runs on the completion thread, once each time that the queue is armed
   */
  public Queues newQueues(ResourceScope owner, CmId id, int sends, int receives, Runnable onEvent)
      throws IOException {
    owner.keep(scope);
    CompletionQueue completions = owner.own(device.newQueue(sends + receives, onEvent));
    for (int inline : INLINE_SIZES) {
      try {
        QueuePair pair = id.newQueuePair(protection, completions, sends, receives, inline);
        return new Queues(owner.own(pair), completions);
      } catch (IOException tooMuch) {
        // Try a smaller inline size. Any other cause of failure recurs in the last attempt, below.
      }
    }
    return new Queues(
        owner.own(id.newQueuePair(protection, completions, sends, receives, 0)), completions);
  }

  @Override
  public void close() {
    scope.close();
  }
}

package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.AsyncEvent;
import io.weft.rdma.verbs.Abi.DeviceAttr;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An open device. Any thread may call. librdmacm owns the context, and may free it once no {@link
 * CmId} is bound to it.
 */
public final class Device {
  private static final int SOFT_IWARP_VENDOR = 0x626d74;

  private final long context;
  private final String name;
  private final ByteBuffer attributes = Native.allocate(DeviceAttr.ROOM);

  /**
   * The completion queues, keyed by the bytes of their pointers, so that an event's queue is looked
   * up without boxing.
   */
  private final Map<ByteBuffer, CompletionQueue> queues = new ConcurrentHashMap<>();

  /** Opens the device that an id is bound to. */
  public Device(CmId bound) throws IOException {
    context = bound.context();
    name = bound.deviceName();
    int errno = Ibverbs.CALL.ibvQueryDevice(context, attributes);
    if (errno != 0) {
      throw Native.failure("ibv_query_device", errno);
    }
  }

  public String name() {
    return name;
  }

  public boolean isIwarp() {
    return isIwarp(context);
  }

  static boolean isIwarp(long context) {
    return Native.intAt(
            Native.pointerAt(context + Abi.Context.DEVICE) + Abi.DeviceInfo.TRANSPORT_TYPE)
        == Abi.IBV_TRANSPORT_IWARP;
  }

  public boolean isSoftIwarp() {
    return attributes.getInt(DeviceAttr.VENDOR_ID) == SOFT_IWARP_VENDOR;
  }

  /** How many Reads one queue pair may have in flight. */
  public int maxReadsOut() {
    return attributes.getInt(DeviceAttr.MAX_QP_INIT_RD_ATOM);
  }

  /** How many Reads one queue pair can serve at once. */
  public int maxReadsIn() {
    return attributes.getInt(DeviceAttr.MAX_QP_RD_ATOM);
  }

  /** The most requests that a send or receive queue can hold. */
  public int maxRequests() {
    return attributes.getInt(DeviceAttr.MAX_QP_WR);
  }

  /** The most completions that a queue can hold. */
  public int maxCompletions() {
    return attributes.getInt(DeviceAttr.MAX_CQE);
  }

  public CompletionChannel newChannel() throws IOException {
    return new CompletionChannel(context, queues);
  }

  public ProtectionDomain newDomain() throws IOException {
    return new ProtectionDomain(
        this, Native.checkPointer("ibv_alloc_pd", Ibverbs.CALL.ibvAllocPd(context)));
  }

  /**
   * Makes a queue of so many entries, or as many as the device allows. Its {@code onEvent} runs
   * when an event of its own is taken from the channel, and when it breaks.
   */
  public CompletionQueue newQueue(CompletionChannel channel, int wanted, Runnable onEvent)
      throws IOException {
    int entries = Math.min(wanted, maxCompletions());
    long pointer =
        channel.handle.use(
            events ->
                Native.checkPointer(
                    "ibv_create_cq", Ibverbs.CALL.ibvCreateCq(context, entries, 0, events, 0)));
    CompletionQueue queue =
        new CompletionQueue(context, new Handle(pointer, this::destroy), entries, onEvent);
    queues.put(keyOf(pointer), queue);
    return queue;
  }

  private static ByteBuffer keyOf(long pointer) {
    return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(0, pointer);
  }

  private void destroy(long queue) {
    queues.remove(keyOf(queue));
    Ibverbs.CALL.ibvDestroyCq(queue);
  }

  /** Readable when {@link #takeAsyncEvent} has work. */
  public int asyncDescriptor() throws IOException {
    return Native.nonBlocking(Native.intAt(context + Abi.Context.ASYNC_FD));
  }

  /**
   * Takes an asynchronous event, and marks as broken the completion queues that it affects. A
   * failed queue pair shows in its completions instead.
   */
  public void takeAsyncEvent() {
    ByteBuffer event = Native.allocate(AsyncEvent.SIZE);
    if (Ibverbs.CALL.ibvGetAsyncEvent(context, event) != 0) {
      return;
    }
    int type = event.getInt(AsyncEvent.EVENT_TYPE);
    CompletionQueue named = queues.get(keyOf(event.getLong(AsyncEvent.ELEMENT)));
    Ibverbs.CALL.ibvAckAsyncEvent(event);
    if (type == Abi.IBV_EVENT_DEVICE_FATAL) {
      queues.values().forEach(CompletionQueue::markBroken);
    } else if (type == Abi.IBV_EVENT_CQ_ERR && named != null) {
      named.markBroken();
    }
  }
}

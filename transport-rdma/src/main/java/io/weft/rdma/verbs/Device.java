package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.AsyncEvent;
import io.weft.rdma.verbs.Abi.DeviceAttr;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An open device, with one channel for the events of all its completion queues. Any thread may
 * call. librdmacm owns the context, and may free it once no {@link CmId} is bound to it.
 */
public final class Device implements AutoCloseable {
  private final long context;
  private final String name;
  private final ByteBuffer attributes = Native.allocate(DeviceAttr.SIZE);
  private final ByteBuffer eventOut = Native.allocate(2 * Long.BYTES);
  private final long eventOutAddress = Native.address(eventOut);
  private final ByteBuffer eventQueue = eventOut.slice(0, Long.BYTES);

  /**
   * The completion queues, keyed by the bytes of their pointers, so that an event's queue is looked
   * up without boxing.
   */
  private final Map<ByteBuffer, CompletionQueue> queues = new ConcurrentHashMap<>();

  private final long channel;

  /** Opens the device that an id is bound to. */
  public Device(CmId bound) throws IOException {
    context = bound.context();
    name = bound.deviceName();
    int errno = Ibverbs.CALL.ibvQueryDevice(context, attributes);
    if (errno != 0) {
      throw Native.failure("ibv_query_device", errno);
    }
    channel =
        Native.checkPointer("ibv_create_comp_channel", Ibverbs.CALL.ibvCreateCompChannel(context));
  }

  public String name() {
    return name;
  }

  public boolean isIwarp() {
    return Native.intAt(
            Native.pointerAt(context + Abi.Context.DEVICE) + Abi.DeviceInfo.TRANSPORT_TYPE)
        == Abi.IBV_TRANSPORT_IWARP;
  }

  /** How many Reads one queue pair may have in flight. */
  public int maxReadsOut() {
    return attributes.getInt(DeviceAttr.MAX_QP_INIT_RD_ATOM);
  }

  /** How many Reads one queue pair can serve at once. */
  public int maxReadsIn() {
    return attributes.getInt(DeviceAttr.MAX_QP_RD_ATOM);
  }

  public ProtectionDomain newDomain() throws IOException {
    return new ProtectionDomain(
        name, Native.checkPointer("ibv_alloc_pd", Ibverbs.CALL.ibvAllocPd(context)));
  }

  /** Makes a queue whose {@code onEvent} runs once for each arming, and when the queue breaks. */
  public CompletionQueue newQueue(int entries, Runnable onEvent) throws IOException {
    long pointer =
        Native.checkPointer(
            "ibv_create_cq", Ibverbs.CALL.ibvCreateCq(context, entries, 0, channel, 0));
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

  /** Readable when {@link #takeCompletionEvent} has work. */
  public int completionDescriptor() throws IOException {
    return Native.nonBlocking(Native.intAt(channel + Abi.CompChannel.FD));
  }

  /** Passes a waiting event to its queue. Always called by the same thread. */
  public void takeCompletionEvent() {
    if (Ibverbs.CALL.ibvGetCqEvent(channel, eventOutAddress, eventOutAddress + Long.BYTES) == 0) {
      CompletionQueue queue = queues.get(eventQueue);
      Ibverbs.CALL.ibvAckCqEvents(eventOut.getLong(0), 1);
      if (queue != null) {
        queue.fire();
      }
    }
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

  /** Called once, when its queues are closed and nothing polls its descriptors. */
  @Override
  public void close() {
    Ibverbs.CALL.ibvDestroyCompChannel(channel);
  }
}

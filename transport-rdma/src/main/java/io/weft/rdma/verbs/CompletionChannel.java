package io.weft.rdma.verbs;

import io.weft.core.wait.AdoptedDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.Map;

/** Where the events of some completion queues arrive. Any thread may call. */
public final class CompletionChannel implements AutoCloseable {
  final Handle handle;

  private final ByteBuffer eventOut = Native.allocate(2 * Long.BYTES);
  private final long eventOutAddress = Native.address(eventOut);
  private final ByteBuffer eventQueue = eventOut.slice(0, Long.BYTES);
  private final Map<ByteBuffer, CompletionQueue> queues;
  private final int descriptor;

  /** {@code queues} are the device's, by the bytes of their pointers. */
  CompletionChannel(long context, Map<ByteBuffer, CompletionQueue> queues) throws IOException {
    this.queues = queues;
    long pointer =
        Native.checkPointer("ibv_create_comp_channel", Ibverbs.CALL.ibvCreateCompChannel(context));
    handle = new Handle(pointer, Ibverbs.CALL::ibvDestroyCompChannel);
    descriptor = Native.intAt(pointer + Abi.CompChannel.FD);
  }

  /** Readable when {@link #takeEvent} has work. */
  public int descriptor() throws IOException {
    return Native.nonBlocking(descriptor);
  }

  /** The same, as a new channel for a selector, which the caller closes. */
  public SelectableChannel openSelectable() throws IOException {
    return AdoptedDescriptor.of(Native.LIBC, descriptor()).channel();
  }

  /** Passes one waiting event, if there is any, to its queue. */
  public synchronized void takeEvent() {
    long channel;
    try {
      channel = handle.enter();
    } catch (IOException closed) {
      return;
    }
    CompletionQueue queue = null;
    if (Ibverbs.CALL.ibvGetCqEvent(channel, eventOutAddress, eventOutAddress + Long.BYTES) == 0) {
      queue = queues.get(eventQueue);
      Ibverbs.CALL.ibvAckCqEvents(eventOut.getLong(0), 1);
    }
    handle.exit();
    if (queue != null) {
      queue.fire();
    }
  }

  /** Called when its queues are closed. */
  @Override
  public void close() {
    handle.close();
  }
}

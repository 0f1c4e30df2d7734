package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.Event;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The connection manager's events for any number of ids. One thread takes them. */
public final class EventChannel implements AutoCloseable {
  private final long channel;
  private final Map<Long, CmId> ids = new ConcurrentHashMap<>();
  private final ByteBuffer eventOut = Native.allocate(Long.BYTES);

  public EventChannel() throws IOException {
    channel =
        Native.checkPointer("rdma_create_event_channel", Rdmacm.CALL.rdmaCreateEventChannel());
  }

  /** Readable when {@link #take} has work. */
  public int descriptor() throws IOException {
    return Native.nonBlocking(Native.intAt(channel + Abi.Channel.FD));
  }

  /** Makes an id for a reliable connection or a listener. Any thread may call. */
  public CmId newConnectedId() throws IOException {
    return newId(Abi.RDMA_PS_TCP, Abi.IBV_QPT_RC);
  }

  /** Makes an id for datagrams. Any thread may call. */
  public CmId newDatagramId() throws IOException {
    return newId(Abi.RDMA_PS_UDP, Abi.IBV_QPT_UD);
  }

  private CmId newId(int portSpace, int pairType) throws IOException {
    ByteBuffer out = Native.allocate(Long.BYTES);
    Native.check("rdma_create_id", Rdmacm.CALL.rdmaCreateId(channel, out, 0, portSpace));
    return adopt(out.getLong(0), pairType);
  }

  private CmId adopt(long pointer, int pairType) {
    CmId id = new CmId(new Handle(pointer, this::destroy), pairType);
    ids.put(pointer, id);
    return id;
  }

  private void destroy(long id) {
    ids.remove(id);
    Rdmacm.CALL.rdmaDestroyId(id);
  }

  /**
   * Passes a waiting event to its id's listener, after acknowledging it, so that the listener may
   * close the id.
   */
  public void take() {
    if (Rdmacm.CALL.rdmaGetCmEvent(channel, eventOut) != 0) {
      return;
    }
    ByteBuffer struct = Native.at(eventOut.getLong(0), Event.SIZE);
    boolean request = CmEvent.typeOf(struct) == CmEvent.Type.CONNECT_REQUEST;
    CmId target = ids.get(struct.getLong(request ? Event.LISTEN_ID : Event.ID));
    CmId subject = request ? adopt(struct.getLong(Event.ID), Abi.IBV_QPT_RC) : target;
    CmEvent event = subject == null ? null : new CmEvent(struct, subject);
    Rdmacm.CALL.rdmaAckCmEvent(eventOut.getLong(0));
    if (target != null && event != null) {
      target.deliver(event);
    } else if (subject != null) {
      subject.close();
    }
  }

  /** Called once, when its ids are closed. */
  @Override
  public void close() {
    Rdmacm.CALL.rdmaDestroyEventChannel(channel);
  }
}

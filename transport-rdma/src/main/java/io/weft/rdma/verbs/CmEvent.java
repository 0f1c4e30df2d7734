package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.Event;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/** A copy of a connection manager's event, which has been acknowledged already. */
public final class CmEvent {
  /** {@code enum rdma_cm_event_type}, in its order, and one for any that is added to it. */
  public enum Type {
    ADDR_RESOLVED,
    ADDR_ERROR,
    ROUTE_RESOLVED,
    ROUTE_ERROR,
    CONNECT_REQUEST,
    CONNECT_RESPONSE,
    CONNECT_ERROR,
    UNREACHABLE,
    REJECTED,
    ESTABLISHED,
    DISCONNECTED,
    DEVICE_REMOVAL,
    MULTICAST_JOIN,
    MULTICAST_ERROR,
    ADDR_CHANGE,
    TIMEWAIT_EXIT,
    UNKNOWN
  }

  private static final List<Type> TYPES = List.of(Type.values());

  private final ByteBuffer struct = Native.allocate(Event.SIZE);
  private final Type type;
  private final byte[] privateData;
  private final CmId id;

  CmEvent(ByteBuffer original, CmId id) {
    this.id = id;
    struct.put(0, original, 0, Event.SIZE);
    type = typeOf(struct);
    long data = struct.getLong(Event.PRIVATE_DATA);
    boolean hasData = data != 0 && (type == Type.CONNECT_REQUEST || type == Type.REJECTED);
    privateData = new byte[hasData ? Byte.toUnsignedInt(struct.get(Event.PRIVATE_DATA_LEN)) : 0];
    if (hasData) {
      Native.at(data, privateData.length).get(privateData);
    }
  }

  static Type typeOf(ByteBuffer struct) {
    return TYPES.get(Math.min(struct.getInt(Event.EVENT), TYPES.size() - 1));
  }

  public Type type() {
    return type;
  }

  /** For a connect request this is a new id, which the listener must close. */
  public CmId id() {
    return id;
  }

  /** What came with a request or a rejection. The fabric may have padded it with zeros. */
  public byte[] privateData() {
    return privateData.clone();
  }

  /** How many Reads the sender of a connect request wants to have in flight. */
  public int readsWanted() {
    return Byte.toUnsignedInt(struct.get(Event.RESPONDER_RESOURCES));
  }

  /** How many Reads the sender of a connect request can serve at once. */
  public int readsServed() {
    return Byte.toUnsignedInt(struct.get(Event.INITIATOR_DEPTH));
  }

  /**
   * Whether the id's address has left its device, by a bond's failover or because the device has
   * gone.
   */
  public boolean isLossOfDevice() {
    return type == Type.ADDR_CHANGE || type == Type.DEVICE_REMOVAL;
  }

  /** The tag that was given to {@link CmId#join}. */
  public int joinTag() {
    return (int) struct.getLong(Event.JOIN_CONTEXT);
  }

  /**
   * Changes how datagrams will travel to the group that was joined; -1 keeps the value that the
   * fabric gave.
   */
  public void reclassify(int serviceLevel, int trafficClass) {
    if (serviceLevel >= 0) {
      addressAttributes().put(Abi.AhAttr.SL, (byte) serviceLevel);
    }
    if (trafficClass >= 0) {
      addressAttributes().put(Abi.AhAttr.TRAFFIC_CLASS, (byte) trafficClass);
    }
  }

  ByteBuffer addressAttributes() {
    return struct.slice(Event.AH_ATTR, Abi.AhAttr.SIZE);
  }

  int queuePairNumber() {
    return struct.getInt(Event.QP_NUM);
  }

  int queueKey() {
    return struct.getInt(Event.QKEY);
  }

  @Override
  public String toString() {
    int status = struct.getInt(Event.STATUS);
    String name = type.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return status == 0
        ? name
        : name + " (" + (status < 0 ? Native.LIBC.strerror(-status) : "status " + status) + ")";
  }
}

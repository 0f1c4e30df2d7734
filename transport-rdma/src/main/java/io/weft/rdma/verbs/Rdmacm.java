package io.weft.rdma.verbs;

import java.nio.ByteBuffer;

/** The functions of librdmacm; a {@code long} is a pointer. Public only for jnr-ffi. */
public interface Rdmacm {
  Rdmacm CALL = Libraries.bind(Rdmacm.class, "librdmacm.so.1");

  long rdmaCreateEventChannel();

  void rdmaDestroyEventChannel(long channel);

  int rdmaGetCmEvent(long channel, ByteBuffer eventOut);

  int rdmaAckCmEvent(long event);

  int rdmaCreateId(long channel, ByteBuffer idOut, long userContext, int portSpace);

  int rdmaDestroyId(long id);

  int rdmaSetOption(long id, int level, int name, byte[] value, long length);

  int rdmaBindAddr(long id, ByteBuffer address);

  int rdmaListen(long id, int backlog);

  int rdmaResolveAddr(long id, long source, ByteBuffer destination, int timeoutMillis);

  int rdmaResolveRoute(long id, int timeoutMillis);

  int rdmaCreateQp(long id, long domain, ByteBuffer attributes);

  void rdmaDestroyQp(long id);

  int rdmaConnect(long id, ByteBuffer parameters);

  int rdmaAccept(long id, ByteBuffer parameters);

  int rdmaReject(long id, byte[] privateData, byte length);

  int rdmaJoinMulticastEx(long id, ByteBuffer attributes, long userContext);

  int rdmaLeaveMulticast(long id, ByteBuffer group);
}

package io.weft.rdma.verbs;

import java.nio.ByteBuffer;

/** The exported functions of libibverbs; a {@code long} is a pointer. Public only for jnr-ffi. */
public interface Ibverbs {
  Ibverbs CALL = Libraries.bind(Ibverbs.class, "libibverbs.so.1");

  String ibvGetDeviceName(long device);

  int ibvQueryDevice(long context, ByteBuffer attributes);

  int ibvGetAsyncEvent(long context, ByteBuffer event);

  void ibvAckAsyncEvent(ByteBuffer event);

  long ibvAllocPd(long context);

  int ibvDeallocPd(long domain);

  long ibvRegMr(long domain, long address, long length, int access);

  int ibvDeregMr(long region);

  long ibvCreateAh(long domain, ByteBuffer attributes);

  int ibvDestroyAh(long handle);

  long ibvCreateCompChannel(long context);

  int ibvDestroyCompChannel(long channel);

  long ibvCreateCq(long context, int entries, long userContext, long channel, int vector);

  int ibvDestroyCq(long queue);

  int ibvGetCqEvent(long channel, long queueOut, long userContextOut);

  void ibvAckCqEvents(long queue, int count);

  String ibvWcStatusStr(int status);
}

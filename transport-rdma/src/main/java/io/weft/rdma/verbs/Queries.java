package io.weft.rdma.verbs;

import java.nio.ByteBuffer;

/** The functions of libibverbs that tell whether a path may have moved. Public only for jnr-ffi. */
public interface Queries {
  Queries CALL = Libraries.bind(Queries.class, "libibverbs.so.1");

  int ibvQueryPort(long context, byte port, ByteBuffer attributes);

  int ibvQueryQp(long pair, ByteBuffer attributes, int mask, ByteBuffer initialAttributes);
}

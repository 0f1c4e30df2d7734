package io.weft.rdma.verbs;

import io.weft.core.wait.AdoptedDescriptor;

/** The functions of the C library that the event loops need. Public only for jnr-ffi. */
public interface Libc extends AdoptedDescriptor.Calls {
  int poll(long descriptors, long count, int timeoutMillis);

  int eventfd(int initial, int flags);

  int eventfdRead(int descriptor, long value);

  int eventfdWrite(int descriptor, long value);

  String strerror(int errno);
}

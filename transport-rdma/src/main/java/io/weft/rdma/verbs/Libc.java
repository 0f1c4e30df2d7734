package io.weft.rdma.verbs;

/** The functions of the C library that the event loops need. Public only for jnr-ffi. */
public interface Libc {
  int poll(long descriptors, long count, int timeoutMillis);

  int eventfd(int initial, int flags);

  int eventfdRead(int descriptor, long value);

  int eventfdWrite(int descriptor, long value);

  int fcntl(int descriptor, int command, Object... arguments);

  int close(int descriptor);

  String strerror(int errno);
}

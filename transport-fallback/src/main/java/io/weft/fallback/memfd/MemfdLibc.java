package io.weft.fallback.memfd;

import io.weft.core.wait.AdoptedDescriptor;

/** The functions of the C library that this package calls. Public only for jnr-ffi. */
public interface MemfdLibc extends AdoptedDescriptor.Calls {
  int memfdCreate(String name, int flags);

  int fallocate(int descriptor, int mode, long offset, long length);

  int socket(int domain, int type, int protocol);

  int socketpair(int domain, int type, int protocol, int[] ends);

  int setsockopt(int socket, int level, int option, int[] value, int length);

  int bind(int socket, byte[] address, int length);

  int fchmodat(int folder, byte[] path, int mode, int flags);

  int listen(int socket, int backlog);

  int accept4(int socket, long address, long length, int flags);

  int connect(int socket, byte[] address, int length);

  long sendmsg(int socket, long message, int flags);

  long recvmsg(int socket, long message, int flags);

  long send(int socket, byte[] bytes, long length, int flags);

  long recv(int socket, byte[] bytes, long length, int flags);

  int poll(int[] entries, long count, int timeoutMillis);

  int shutdown(int socket, int how);

  String strerror(int errno);
}

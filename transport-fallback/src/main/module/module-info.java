/**
 * The transports for TCP, shared memory and one process. It requires what jnr-ffi needs, which as
 * an automatic module cannot say so.
 */
module io.weft.fallback {
  requires io.weft.core;
  requires java.logging;
  requires jdk.unsupported;
  requires jffi;
  requires org.jnrproject.ffi;
  requires org.objectweb.asm;
  requires org.objectweb.asm.commons;
  requires org.objectweb.asm.tree;
  requires org.objectweb.asm.tree.analysis;
  requires org.objectweb.asm.util;

  exports io.weft.fallback.local;
  exports io.weft.fallback.memfd;
  exports io.weft.fallback.memory;
  exports io.weft.fallback.shm;
  exports io.weft.fallback.tcp;

  provides io.weft.core.transport.InProcess with
      io.weft.fallback.local.LocalLinks;
  provides io.weft.core.transport.Transport with
      io.weft.fallback.shm.MemfdTransport,
      io.weft.fallback.shm.ShmTransport,
      io.weft.fallback.tcp.TcpTransport;
}

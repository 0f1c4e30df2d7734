/** The transports for TCP, shared memory and one process. */
module io.weft.fallback {
  requires io.weft.core;
  requires jdk.unsupported;

  exports io.weft.fallback.local;
  exports io.weft.fallback.memory;
  exports io.weft.fallback.shm;
  exports io.weft.fallback.tcp;

  provides io.weft.core.transport.InProcess with
      io.weft.fallback.local.LocalLinks;
  provides io.weft.core.transport.Transport with
      io.weft.fallback.shm.ShmTransport,
      io.weft.fallback.tcp.TcpTransport;
}

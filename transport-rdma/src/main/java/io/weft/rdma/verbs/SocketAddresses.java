package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.Inet4;
import io.weft.rdma.verbs.Abi.Inet6;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Converts to and from {@code struct sockaddr}. */
final class SocketAddresses {
  private SocketAddresses() {}

  static ByteBuffer encode(InetAddress host, int port) {
    byte[] ip = host.getAddress();
    boolean four = ip.length == 4;
    return Native.allocate(Inet6.SIZE)
        .putShort(
            four ? Inet4.SIN_FAMILY : Inet6.SIN6_FAMILY,
            (short) (four ? Abi.AF_INET : Abi.AF_INET6))
        .put(four ? Inet4.SIN_ADDR : Inet6.SIN6_ADDR, ip)
        .order(ByteOrder.BIG_ENDIAN)
        .putShort(four ? Inet4.SIN_PORT : Inet6.SIN6_PORT, (short) port);
  }

  static InetSocketAddress decode(long address) throws IOException {
    ByteBuffer struct = Native.at(address, Inet6.SIZE);
    boolean four = struct.getShort(Inet4.SIN_FAMILY) == Abi.AF_INET;
    byte[] ip = new byte[four ? 4 : 16];
    struct.get(four ? Inet4.SIN_ADDR : Inet6.SIN6_ADDR, ip).order(ByteOrder.BIG_ENDIAN);
    return new InetSocketAddress(
        InetAddress.getByAddress(ip), struct.getChar(four ? Inet4.SIN_PORT : Inet6.SIN6_PORT));
  }
}

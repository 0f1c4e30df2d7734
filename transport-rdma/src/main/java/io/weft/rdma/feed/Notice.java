package io.weft.rdma.feed;

import io.weft.core.settings.GroupRange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;

/**
 * The layout of a notice, in little-endian order. A series is the notices of one ring from one of a
 * node's addresses, for as long as the ring has subscribers there.
 *
 * <pre>
 *  0  long  the node's incarnation
 *  8  long  the series
 * 16  long  the ring's head
 * 24  long  the notice's number in its series
 * 32        nothing, or the ring's bytes just before the head, sealed
 * </pre>
 */
final class Notice {
  static final int INCARNATION = 0;
  static final int SERIES = 8;
  static final int HEAD = 16;
  static final int NUMBER = 24;
  static final int SIZE = 32;

  /** The largest notice with records: the MTU of RoCE on an Ethernet of 1,500 bytes. */
  static final int LARGEST = 1024;

  private Notice() {}

  static void write(
      ByteBuffer into, int at, long incarnation, long series, long head, long number) {
    into.putLong(at + INCARNATION, incarnation)
        .putLong(at + SERIES, series)
        .putLong(at + HEAD, head)
        .putLong(at + NUMBER, number);
  }

  /**
   * The group of a series among a node's. Series are numbered consecutively, so they spread evenly.
   */
  static int groupOf(GroupRange groups, long incarnation, long series, int port) {
    return port == 0 ? groups.forFabric(incarnation + series) : groups.forUdp();
  }

  /** The interface by which UDP notices leave or reach an RDMA address. */
  static NetworkInterface interfaceOf(InetAddress address) throws IOException {
    NetworkInterface found = NetworkInterface.getByInetAddress(address);
    if (found == null) {
      throw new IOException("no interface has the address " + address.getHostAddress());
    }
    return found;
  }
}

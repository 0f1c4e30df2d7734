package io.weft.rdma.feed;

import io.weft.rdma.cm.MulticastJoins;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
 * </pre>
 */
final class Notice {
  static final int INCARNATION = 0;
  static final int SERIES = 8;
  static final int HEAD = 16;
  static final int NUMBER = 24;
  static final int SIZE = 32;

  private Notice() {}

  static void write(
      ByteBuffer into, int at, long incarnation, long series, long head, long number) {
    into.putLong(at + INCARNATION, incarnation)
        .putLong(at + SERIES, series)
        .putLong(at + HEAD, head)
        .putLong(at + NUMBER, number);
  }

  /**
   * The multicast group for a series. Series are numbered consecutively, so one node's series
   * spread evenly over the groups.
   */
  static int groupOf(long incarnation, long series) {
    return Math.floorMod(incarnation + series, MulticastJoins.GROUPS);
  }

  /**
   * The single group for all UDP notices, whose address comes right after those of the fabric's
   * groups. There is only one because Linux lets a socket join only 20, and a socket that is bound
   * to its group receives no other traffic.
   */
  static InetSocketAddress udpGroup(int port) throws IOException {
    return new InetSocketAddress(MulticastJoins.addressOf(MulticastJoins.GROUPS), port);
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

package io.weft.rdma.link;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a process tries a node's addresses. The node's own order spreads clients over
 * its cards, so that is kept among addresses that are equally likely to work. Any thread may call.
 */
final class AddressOrder {
  static final AddressOrder PROCESS =
      new AddressOrder(AddressOrder::isOnLocalSubnet, System::nanoTime);

  private static final long FAILURE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Map<InetAddress, Long> failedAt = new ConcurrentHashMap<>();
  private final Predicate<InetAddress> isNeighbour;
  private final LongSupplier nanoClock;

  AddressOrder(Predicate<InetAddress> isNeighbour, LongSupplier nanoClock) {
    this.isNeighbour = isNeighbour;
    this.nanoClock = nanoClock;
  }

  /**
   * First come those on a subnet of this host's, then the one that the hello reached, and last any
   * that has just failed.
   */
  List<InetSocketAddress> sort(List<InetSocketAddress> offered, @Nullable InetAddress reached) {
    long now = nanoClock.getAsLong();
    failedAt.values().removeIf(time -> now - time > FAILURE_NANOS);
    if (offered.size() == 1) {
      return offered;
    }
    Map<InetSocketAddress, Integer> ranks = new HashMap<>();
    offered.forEach(each -> ranks.put(each, rank(each.getAddress(), reached)));
    return offered.stream()
        .sorted(Comparator.comparing(each -> ranks.getOrDefault(each, 0)))
        .toList();
  }

  private int rank(InetAddress address, @Nullable InetAddress reached) {
    if (failedAt.containsKey(address)) {
      return 3;
    } else if (isNeighbour.test(address)) {
      return 0;
    }
    return address.equals(reached) ? 1 : 2;
  }

  void onFailure(InetAddress address) {
    failedAt.put(address, nanoClock.getAsLong());
  }

  private static boolean isOnLocalSubnet(InetAddress peer) {
    try {
      return NetworkInterface.networkInterfaces()
          .flatMap(each -> each.getInterfaceAddresses().stream())
          .anyMatch(local -> sharePrefix(local.getAddress(), peer, local.getNetworkPrefixLength()));
    } catch (SocketException unknown) {
      return false;
    }
  }

  static boolean sharePrefix(InetAddress one, InetAddress other, int bits) {
    byte[] first = one.getAddress();
    byte[] second = other.getAddress();
    return first.length == second.length
        && new BigInteger(1, first).xor(new BigInteger(1, second)).bitLength()
            <= first.length * Byte.SIZE - bits;
  }
}

package io.weft.rdma.link;

import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.PairState;
import io.weft.rdma.verbs.QueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;

/**
 * What a link really got from its device and its route. A number is -1 where the device does not
 * tell.
 *
 * @param readsInFlight how many RDMA Reads this end may have in flight
 */
public record LinkFacts(
    String device,
    int port,
    InetAddress local,
    InetAddress peer,
    int pathMtu,
    int trafficClass,
    long ackTimeoutMillis,
    int inlineBytes,
    int readsInFlight) {
  static LinkFacts of(CmId id, Device device, QueuePair pair) throws IOException {
    PairState state = pair.state();
    boolean isIwarp = device.isIwarp();
    return new LinkFacts(
        device.name(),
        id.devicePort(),
        id.localAddress().getAddress(),
        id.peerAddress().getAddress(),
        isIwarp ? -1 : state.pathMtu(),
        isIwarp ? -1 : state.trafficClass(),
        isIwarp ? -1 : TimeUnit.NANOSECONDS.toMillis(4096L << state.ackTimeout()),
        pair.inlineLimit(),
        state.readsInFlight());
  }
}

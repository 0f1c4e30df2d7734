package io.weft.rdma.cm;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * What a node's settings ask of both ends of a link.
 *
 * @param trafficClass or -1 for the host's default
 * @param ackTimeout the exponent, as in {@link CmId#setAckTimeout}
 */
public record LinkTerms(int trafficClass, int ackTimeout) {
  public static final LinkTerms DEFAULT = of(Settings.DEFAULTS);

  private static final long ACK_UNIT_NANOS = 4096;

  public LinkTerms {
    if (trafficClass < -1 || trafficClass > 0xFF || ackTimeout < 1 || ackTimeout > 31) {
      throw new IllegalArgumentException("it has an impossible traffic class or time-out");
    }
  }

  public static LinkTerms of(Settings settings) {
    long units =
        TimeUnit.MILLISECONDS.toNanos(settings.get(NodeSettings.RDMA_ACK_TIMEOUT)) / ACK_UNIT_NANOS;
    return new LinkTerms(
        settings.get(NodeSettings.RDMA_TRAFFIC_CLASS).intValue(),
        Long.SIZE - Long.numberOfLeadingZeros(units));
  }

  void classify(CmId id) throws IOException {
    if (trafficClass >= 0) {
      id.setTrafficClass(trafficClass);
    }
  }
}

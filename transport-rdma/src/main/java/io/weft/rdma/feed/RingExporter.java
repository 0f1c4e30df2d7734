package io.weft.rdma.feed;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.ring.Ring;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingShare;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.feed.ExposedRings.Exposure;
import java.io.IOException;
import java.lang.System.Logger;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Shares rings with the clients that connect through one local address. Each address sends its own
 * notices, because a device's addresses can be on different ports, VLANs or partitions. Any thread
 * may call; calls may block.
 */
public final class RingExporter {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final AtomicLong LAST_SERIES = new AtomicLong();
  private static final long DEREGISTER_MILLIS = 10_000;

  /**
   * How long to skip multicast after a failure. A join can take seconds to fail, and new
   * subscribers should not each wait for that.
   */
  private static final long RETRY_MILLIS = 60_000;

  private record Series(ResourceScope scope, long id, int group, Announcer announcer) {}

  private final InetAddress address;
  private final Settings settings;
  private final long incarnation;
  private final boolean overLinks;

  /** As in {@link RingDescriptor#port}. */
  private final int port;

  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Ring, Series> announced = new ConcurrentHashMap<>();
  private @Nullable NoticeSender sender;
  private @Nullable Deadline retry;

  public RingExporter(InetAddress address, Settings settings, long incarnation) {
    this.address = address;
    this.settings = settings;
    this.incarnation = incarnation;
    String way = settings.get(NodeSettings.NOTICES);
    overLinks = way.equals("link");
    port = way.equals("udp") ? settings.get(NodeSettings.NOTICE_PORT).intValue() : 0;
  }

  /** Exposes a ring in one user's domain. All users hear the same notices. */
  public RingShare share(Ring ring, ExposedRings exposed) throws IOException {
    Exposure exposure = exposed.retain(ring);
    Series series = overLinks ? null : retainSeries(ring);
    if (series == null && !overLinks) {
      ProcessMetric.MULTICAST_FALLBACKS.add(1);
    }
    RingDescriptor descriptor =
        new RingDescriptor(
            incarnation,
            series == null ? 0 : series.id,
            port,
            series == null ? groupOf(0) : series.group,
            exposure.memory().address(),
            exposure.memory().remoteKey(),
            ring.capacity());
    return new Share(descriptor, exposure, series, new AtomicBoolean());
  }

  private @Nullable Series retainSeries(Ring ring) {
    lock.lock();
    try {
      Series series = announced.get(ring);
      if (series != null && series.scope.tryRetain()) {
        return series;
      }
      return retry == null || retry.hasPassed()
          ? ResourceScope.build(scope -> begin(scope, ring))
          : null;
    } catch (IOException e) {
      LogOnce.inform(
          LOG,
          "%s cannot multicast, so notices go over the links: %s"
              .formatted(address.getHostAddress(), Printable.reason(e)));
      retry = Deadline.afterMillis(RETRY_MILLIS);
      return null;
    } finally {
      lock.unlock();
    }
  }

  private Series begin(ResourceScope scope, Ring ring) throws IOException {
    if (sender == null || sender.hasEnded() || !sender.scope().tryRetain()) {
      sender = ResourceScope.build(this::newSender);
    }
    scope.own(sender.scope());
    long id = LAST_SERIES.incrementAndGet();
    Series series = new Series(scope, id, groupOf(id), sender.announcerOf(id, groupOf(id)));
    announced.put(ring, series);
    scope.onFree(() -> announced.remove(ring, series));
    return series;
  }

  private int groupOf(long series) {
    return Notice.groupOf(settings.get(NodeSettings.NOTICE_GROUPS), incarnation, series, port);
  }

  private NoticeSender newSender(ResourceScope scope) throws IOException {
    return port == 0
        ? new FabricSender(scope, address, settings, incarnation)
        : new SocketSender(scope, address, settings, incarnation);
  }

  private record Share(
      RingDescriptor ring, Exposure exposure, @Nullable Series series, AtomicBoolean closed)
      implements RingShare {
    @Override
    public byte[] descriptor() {
      return ring.encode();
    }

    @Override
    public @Nullable Announcer announcer() {
      return series == null ? null : series.announcer;
    }

    @Override
    public boolean isPinned() {
      return true;
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        if (series != null) {
          series.scope.close();
        }
        Quietly.close(() -> exposure.scope().closeAndWait(Deadline.afterMillis(DEREGISTER_MILLIS)));
      }
    }
  }
}

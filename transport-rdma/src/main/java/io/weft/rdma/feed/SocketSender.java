package io.weft.rdma.feed;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.GroupRange;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.SealedRecords;
import io.weft.rdma.cm.ResourceScope;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;

/**
 * Sends notices by UDP multicast, within the local subnet. A notice that does not fit in the
 * socket's buffer is dropped, since the node repeats the latest one.
 */
final class SocketSender implements NoticeSender {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  /** Several partitions may announce at once. */
  private static final ThreadLocal<ByteBuffer> NOTICE =
      ThreadLocal.withInitial(
          () -> ByteBuffer.allocateDirect(Notice.LARGEST).order(ByteOrder.LITTLE_ENDIAN));

  private final ResourceScope scope;
  private final long incarnation;
  private final DatagramChannel socket;
  private volatile boolean toldOfFailure;

  SocketSender(ResourceScope scope, InetAddress address, Settings settings, long incarnation)
      throws IOException {
    this.scope = scope;
    this.incarnation = incarnation;
    int trafficClass = settings.get(NodeSettings.NOTICE_TRAFFIC_CLASS).intValue();
    socket = scope.own(DatagramChannel.open(StandardProtocolFamily.INET));
    socket
        .setOption(StandardSocketOptions.IP_MULTICAST_IF, Notice.interfaceOf(address))
        .setOption(StandardSocketOptions.IP_MULTICAST_TTL, 1)
        .setOption(StandardSocketOptions.IP_TOS, Math.max(0, trafficClass))
        .bind(address instanceof Inet4Address ? new InetSocketAddress(address, 0) : null)
        .connect(
            new InetSocketAddress(
                GroupRange.addressOf(settings.get(NodeSettings.NOTICE_GROUPS).forUdp()),
                settings.get(NodeSettings.NOTICE_PORT).intValue()))
        .configureBlocking(false);
  }

  @Override
  public ResourceScope scope() {
    return scope;
  }

  @Override
  public Announcer announcerOf(long series, int group) {
    return new Announcer() {
      private long sent;

      @Override
      public void announce(long head) {
        sendHead(NOTICE.get().clear().limit(Notice.SIZE), head);
      }

      @Override
      public void announce(SealedRecords records) {
        ByteBuffer notice = NOTICE.get().clear().limit(Notice.SIZE + records.bytes().length);
        sendHead(notice.put(Notice.SIZE, records.bytes()), records.head());
      }

      private void sendHead(ByteBuffer notice, long head) {
        Notice.write(notice, 0, incarnation, series, head, sent + 1);
        sent += send(notice) ? 1 : 0;
      }

      @Override
      public int room() {
        return Notice.LARGEST - Notice.SIZE;
      }

      @Override
      public boolean isLossy() {
        return true;
      }
    };
  }

  private boolean send(ByteBuffer notice) {
    try {
      boolean sent = socket.write(notice) > 0;
      (sent ? ProcessMetric.NOTICES_SENT : ProcessMetric.NOTICES_MERGED).add(1);
      return sent;
    } catch (IOException e) {
      if (!toldOfFailure && socket.isOpen()) {
        toldOfFailure = true;
        LOG.log(Level.WARNING, "A notice could not be sent by UDP: {0}", e.getMessage());
      }
      return false;
    }
  }
}

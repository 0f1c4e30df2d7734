package io.weft.rdma.feed;

import io.weft.core.wait.Quietly;
import io.weft.rdma.cm.ResourceScope;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;

/**
 * Receives notices on one UDP socket, with a thread of its own, so that links make no system call.
 */
final class SocketReceiver extends NoticeReceiver {
  private final DatagramChannel socket;

  SocketReceiver(ResourceScope scope, InetSocketAddress local) throws IOException {
    super(scope);
    Thread thread = new Thread(null, this::run, "weft-rdma-notices", 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(SocketReceiver.class.getClassLoader());
    scope.onFree(() -> Quietly.join(thread, Long.MAX_VALUE));
    InetSocketAddress group = Notice.udpGroup(local.getPort());
    socket = scope.own(DatagramChannel.open(StandardProtocolFamily.INET));
    socket
        .setOption(StandardSocketOptions.SO_REUSEADDR, true)
        .bind(group)
        .join(group.getAddress(), Notice.interfaceOf(local.getAddress()));
    thread.start();
  }

  private void run() {
    // The spare byte tells a longer datagram from a notice.
    ByteBuffer datagram = ByteBuffer.allocateDirect(Notice.SIZE + 1).order(ByteOrder.LITTLE_ENDIAN);
    try {
      while (true) {
        socket.receive(datagram.clear());
        if (datagram.position() == Notice.SIZE) {
          lock.lock();
          try {
            hear(datagram, 0);
          } finally {
            lock.unlock();
          }
        }
      }
    } catch (IOException e) {
      fail(e);
    }
  }
}

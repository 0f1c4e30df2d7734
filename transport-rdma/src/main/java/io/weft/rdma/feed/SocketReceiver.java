package io.weft.rdma.feed;

import io.weft.core.wait.Quietly;
import io.weft.rdma.cm.Daemons;
import io.weft.rdma.cm.ResourceScope;
import java.io.IOException;
import java.net.InetAddress;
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

  SocketReceiver(ResourceScope scope, InetAddress local, InetSocketAddress group)
      throws IOException {
    super(scope);
    Thread thread = Daemons.create("weft-rdma-notices", this::run);
    scope.onFree(() -> Quietly.join(thread, Long.MAX_VALUE));

    socket = scope.own(DatagramChannel.open(StandardProtocolFamily.INET));
    socket
        .setOption(StandardSocketOptions.SO_REUSEADDR, true)
        .bind(group)
        .join(group.getAddress(), Notice.interfaceOf(local));
    thread.start();
  }

  private void run() {
    // The spare byte tells a longer datagram from a notice.
    ByteBuffer datagram =
        ByteBuffer.allocateDirect(Notice.LARGEST + 1).order(ByteOrder.LITTLE_ENDIAN);
    try {
      while (true) {
        socket.receive(datagram.clear());
        lock.lock();
        try {
          hear(datagram, 0, datagram.position());
        } finally {
          lock.unlock();
        }
      }
    } catch (IOException e) {
      fail(e);
    }
  }
}

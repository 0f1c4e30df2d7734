package io.weft.spring.it;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.Node;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** A node on loopback that is not the application's, and can be started again on the same port. */
final class RemoteNode implements AutoCloseable {
  private final Settings settings;
  private final InetSocketAddress address;
  private Node node;

  RemoteNode(Path data) throws IOException {
    settings =
        Settings.DEFAULTS
            .with(NodeSettings.DATA, data.toString())
            .with(NodeSettings.SEGMENT_SIZE, "1MiB");
    node = Node.start(settings, new InetSocketAddress("127.0.0.1", 0));
    address = node.address();
  }

  String url(String scheme) {
    return scheme + "://127.0.0.1:" + address.getPort();
  }

  void stop() {
    node.close();
  }

  void start() throws IOException {
    node = Node.start(settings, address);
  }

  @Override
  public void close() {
    stop();
  }
}

package io.weft.it.link;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Sleeper;
import io.weft.node.access.Users;
import io.weft.node.hello.HandshakeListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A port in a process of its own, which sends one byte on each link and ends with its input. */
final class PortProcess {
  static final byte WELCOME = 42;

  private PortProcess() {}

  public static void main(String[] shmFolder) throws IOException {
    Settings settings =
        Settings.DEFAULTS
            .with(NodeSettings.SHM_FOLDER, shmFolder[0])
            .with(NodeSettings.HELLO_TIMEOUT, "600000");
    List<NodeLink> links = new ArrayList<>();
    try (Sleeper sleeper = new Sleeper();
        HandshakeListener handshakeListener =
            new HandshakeListener(
                new InetSocketAddress("127.0.0.1", 0),
                settings,
                Users.NONE,
                (link, caller) -> {
                  links.add(link);
                  welcome(link, sleeper);
                })) {
      System.out.println(handshakeListener.address().getPort());
      System.in.readAllBytes();
    }
  }

  private static void welcome(NodeLink link, Sleeper sleeper) {
    try {
      link.attach(sleeper.newBell(() -> {}));
      link.offer(ByteBuffer.wrap(new byte[] {WELCOME}));
      System.out.println("welcomed");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.weft.rdma;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.FabricTransport;
import io.weft.core.wait.Deadline;
import io.weft.rdma.link.RdmaAcceptor;
import io.weft.rdma.link.RdmaClientLink;
import io.weft.rdma.verbs.Libraries;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Links on RC queue pairs, and feeds on UD multicast and RDMA Read. */
public final class RdmaTransport implements FabricTransport {
  private static final Pattern IP_LITERAL =
      Pattern.compile(
          "((25[0-5]|2[0-4]\\d|1?\\d?\\d)(\\.(?!$)|$)){4}|\\p{XDigit}*:[\\p{XDigit}:.]+");

  /** A device that has gone, as while its driver is reloaded, is expected back. */
  private static volatile boolean hasHadDevice;

  @Override
  public String scheme() {
    return "rdma";
  }

  @Override
  public void checkUsable() throws IOException {
    Optional<Checkup.Finding> obstacle = RdmaHost.THIS.obstacle();
    if (obstacle.isPresent()) {
      throw new IOException(obstacle.get().detail() + " " + obstacle.get().remedy());
    }
    hasHadDevice = true;
    Libraries.load();
  }

  @Override
  public boolean isInstalled() {
    if (!hasHadDevice && RdmaHost.THIS.isSupported() && !RdmaHost.THIS.devices().isEmpty()) {
      hasHadDevice = true;
    }
    return hasHadDevice;
  }

  @Override
  public String localityHint() {
    return RdmaHost.THIS.obstacle().isEmpty() ? "a device" : "";
  }

  @Override
  public Acceptor serve(Settings settings, long incarnation) throws IOException {
    checkUsable();
    String named = settings.get(NodeSettings.RDMA_ADDRESS);
    if (named.isEmpty()) {
      return RdmaAcceptor.listen(RdmaTransport::findAddresses, settings, incarnation);
    }
    try {
      if (!IP_LITERAL.matcher(named).matches()) {
        throw new IOException("it is not an IP address");
      }
      return RdmaAcceptor.listen(List.of(InetAddress.getByName(named)), settings, incarnation);
    } catch (IOException e) {
      throw new IOException(
          "Cannot listen at rdmaAddress %s: %s. Name one that weft doctor lists."
              .formatted(Printable.quote(named), e.getMessage()),
          e);
    }
  }

  private static List<InetAddress> findAddresses() throws IOException {
    List<InetAddress> found = RdmaHost.THIS.addresses();
    if (found.isEmpty()) {
      throw new IOException(RdmaHost.NO_ADDRESS.detail() + " " + RdmaHost.NO_ADDRESS.remedy());
    }
    return found;
  }

  @Override
  public ClientLink connect(byte[] offer, SocketChannel socket, Deadline deadline)
      throws IOException {
    checkUsable();
    return RdmaClientLink.connect(offer, socket, deadline);
  }
}

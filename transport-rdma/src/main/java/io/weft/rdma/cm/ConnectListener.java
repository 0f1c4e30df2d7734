package io.weft.rdma.cm;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.PortRange;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;

/** Listens for connects at one address. Any thread may call. */
public final class ConnectListener implements AutoCloseable {
  private static final int BACKLOG = 1024;
  private static final long CLOSE_MILLIS = 1000;

  /** The most private data that an InfiniBand rejection can carry, in bytes. */
  private static final int LONGEST_REASON = 148;

  private final ResourceScope scope;
  private final CmId id;
  private volatile boolean hasEnded;

  private ConnectListener(ResourceScope scope, InetAddress address, int port) throws IOException {
    this.scope = scope;
    id = scope.own(scope.fabric().events().newConnectedId());
    id.bind(address, port);
  }

  /** Binds without listening, to learn an address's device. Fails unless that is an RDMA device. */
  public static ConnectListener bind(InetAddress address) throws IOException {
    return ResourceScope.build(scope -> new ConnectListener(scope, address, 0));
  }

  /**
   * Starts to listen. An iWARP port is a TCP port, which a firewall must admit, so it is one of
   * {@code rdmaPorts}. Elsewhere the kernel picks one.
   *
   * @param onRequest runs on the control thread, and must close each request's id
   */
  public static ConnectListener listen(
      InetAddress address, Settings settings, Consumer<CmEvent> onRequest) throws IOException {
    try (ConnectListener probe = bind(address)) {
      if (!probe.id.isIwarp()) {
        return listen(address, 0, settings, onRequest);
      }
      PortRange ports = settings.get(NodeSettings.RDMA_PORTS);
      for (int port = ports.first(); ; port++) {
        try {
          return listen(address, port, settings, onRequest);
        } catch (IOException e) {
          if (port == ports.last()) {
            throw new IOException(
                "no port of rdmaPorts (" + ports + ") is free: " + e.getMessage(), e);
          }
        }
      }
    }
  }

  private static ConnectListener listen(
      InetAddress address, int port, Settings settings, Consumer<CmEvent> onRequest)
      throws IOException {
    return ResourceScope.build(
        scope -> {
          ConnectListener listener = new ConnectListener(scope, address, port);
          listener.id.onEvent(event -> listener.onEvent(event, onRequest));
          LinkTerms.of(settings).classify(listener.id);
          listener.id.listen(BACKLOG);
          return listener;
        });
  }

  private void onEvent(CmEvent event, Consumer<CmEvent> onRequest) {
    if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
      onRequest.accept(event);
    } else if (event.isLossOfDevice()) {
      hasEnded = true;
    }
  }

  public CmId id() {
    return id;
  }

  /** Whether its address has left its device, so that only a new listener would hear connects. */
  public boolean hasEnded() {
    return hasEnded;
  }

  /** Tells the sender of a request why it is refused. */
  public static void refuse(CmEvent request, String reason) {
    byte[] text = reason.getBytes(StandardCharsets.UTF_8);
    Quietly.close(() -> request.id().reject(Arrays.copyOf(text, LONGEST_REASON)));
  }

  /** Closes it, and waits briefly until its port is free. Not for the control thread. */
  public void closeAndWait() {
    Quietly.close(() -> scope.closeAndWait(Deadline.afterMillis(CLOSE_MILLIS)));
  }

  @Override
  public void close() {
    scope.close();
  }
}

package io.weft.rdma.cm;

import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;

/** Listens for connects at one address, on a port that the kernel picks. */
public final class ConnectListener implements AutoCloseable {
  private static final int BACKLOG = 1024;

  /** The most private data that an InfiniBand rejection can carry, in bytes. */
  private static final int LONGEST_REASON = 148;

  private final ResourceScope scope;
  private final CmId id;

  private ConnectListener(ResourceScope scope, InetAddress address) throws IOException {
    this.scope = scope;
    id = scope.own(scope.fabric().events().newConnectedId());
    id.bind(address);
  }

  /** Fails unless the address is that of an RDMA device. */
  public static ConnectListener bind(InetAddress address) throws IOException {
    return ResourceScope.build(scope -> new ConnectListener(scope, address));
  }

  public CmId id() {
    return id;
  }

  /** Starts listening. The handler runs on the control thread, and must close each request's id. */
  public void start(Consumer<CmEvent> onRequest) throws IOException {
    id.onEvent(
        event -> {
          if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
            onRequest.accept(event);
          }
        });
    id.listen(BACKLOG);
  }

  /** Tells the sender of a request why it is refused. */
  public static void refuse(CmEvent request, String reason) {
    byte[] text = reason.getBytes(StandardCharsets.UTF_8);
    Quietly.close(() -> request.id().reject(Arrays.copyOf(text, LONGEST_REASON)));
  }

  @Override
  public void close() {
    scope.close();
  }
}

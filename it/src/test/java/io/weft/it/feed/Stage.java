package io.weft.it.feed;

import io.weft.core.hello.Dialer;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Embedder;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import io.weft.it.Schemes;
import io.weft.node.Node;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A node with the smallest ring, and its clients over one scheme. */
final class Stage implements AutoCloseable {
  static final int RING = 4096;

  private final List<RawClient> clients = new ArrayList<>();
  private final String scheme;
  private final @Nullable Node node;
  private final Embedder.@Nullable Lease lease;

  Stage(String scheme, Settings given) throws IOException {
    this.scheme = scheme;
    Settings settings =
        given
            .with(NodeSettings.RING_SIZE, "" + RING)
            .with(NodeSettings.ALLOW_ANONYMOUS, "true")
            .with(NodeSettings.HELLO_TIMEOUT, "" + RawClient.PATIENCE_MILLIS);
    boolean embedded = scheme.equals("vm");
    node = embedded ? null : Node.start(settings, new InetSocketAddress(Schemes.host(), 0));
    lease =
        embedded
            ? Services.one(Embedder.class, "weft-node").lease("feed-" + UUID.randomUUID(), settings)
            : null;
  }

  RawClient connect() throws IOException {
    RawClient client = new RawClient(lease == null ? dial() : lease.connect());
    clients.add(client);
    client.open(clients.size());
    return client;
  }

  private ClientLink dial() throws IOException {
    return Dialer.dial(
        new Endpoint(scheme, Schemes.host(), Objects.requireNonNull(node).address().getPort()),
        Settings.DEFAULTS.with(ClientSettings.CONNECT_TIMEOUT, "" + RawClient.PATIENCE_MILLIS));
  }

  @Override
  public void close() {
    clients.forEach(RawClient::close);
    Quietly.close(node);
    Quietly.close(lease);
  }
}

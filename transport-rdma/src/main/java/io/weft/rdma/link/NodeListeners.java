package io.weft.rdma.link;

import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.rdma.cm.ConnectListener;
import io.weft.rdma.feed.RingExporter;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.PortState;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node listening at its RDMA addresses, as ports come and go and bonds fail over. A client
 * learns the addresses only from a hello, so they are brought up to date then. Any thread may call.
 */
public final class NodeListeners implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final long SCAN_MILLIS = 2_000;

  /** Finds the addresses to listen at, best first, or throws with the reason why there are none. */
  public interface Addresses {
    List<InetAddress> find() throws IOException;
  }

  /** A device's port. A device that has been added again has another context. */
  private record Port(long context, int number) {
    static Port of(CmId id) throws IOException {
      return new Port(id.context(), id.devicePort());
    }
  }

  private record Listening(
      ConnectListener listener, InetSocketAddress address, Port port, int speed) {}

  private final Addresses source;
  private final Settings settings;
  private final long incarnation;
  private final BiConsumer<CmEvent, RingExporter> onRequest;
  private List<Listening> listening = List.of();
  private Deadline nextScan = Deadline.afterMillis(0);
  private int offers;
  private boolean isClosed;

  /** {@code onRequest} runs on the control thread, and must close each request's id. */
  NodeListeners(
      Addresses source,
      Settings settings,
      long incarnation,
      BiConsumer<CmEvent, RingExporter> onRequest) {
    this.source = source;
    this.settings = settings;
    this.incarnation = incarnation;
    this.onRequest = onRequest;
  }

  /**
   * The addresses for one client. The fastest ports take turns at coming first. Among equals, the
   * address that the client's hello reached comes first.
   */
  synchronized List<InetSocketAddress> nextOffer(@Nullable InetAddress reached) throws IOException {
    refresh();
    int fastest = listening.stream().mapToInt(Listening::speed).max().orElseThrow();
    List<Port> ports =
        listening.stream()
            .filter(each -> each.speed == fastest)
            .map(Listening::port)
            .distinct()
            .toList();
    Port first = ports.get(Math.floorMod(offers++, ports.size()));
    return listening.stream()
        .sorted(
            Comparator.<Listening, Boolean>comparing(each -> !each.port.equals(first))
                .thenComparing(each -> -each.speed)
                .thenComparing(each -> !each.address.getAddress().equals(reached)))
        .map(Listening::address)
        .toList();
  }

  /** Throws unless it listens somewhere afterwards. */
  synchronized void refresh() throws IOException {
    if (isClosed) {
      throw new IOException("the node is stopping");
    } else if (!listening.isEmpty()
        && !nextScan.hasPassed()
        && listening.stream().noneMatch(each -> each.listener.hasEnded())) {
      return;
    }
    listening.stream()
        .map(Listening::listener)
        .filter(ConnectListener::hasEnded)
        .forEach(ConnectListener::closeAndWait);
    List<Listening> before = listening;
    List<Listening> found = new ArrayList<>();
    try {
      scan(found);
    } finally {
      listening = List.copyOf(found);
      before.stream().filter(each -> !found.contains(each)).forEach(each -> each.listener.close());
      nextScan = Deadline.afterMillis(SCAN_MILLIS);
    }
  }

  private void scan(List<Listening> found) throws IOException {
    IOException failure = new IOException("it has no RDMA address");
    for (InetAddress address : source.find()) {
      try {
        if (found.size() < ConnectOffer.MOST_ADDRESSES) {
          found.add(listenAt(address));
        }
      } catch (IOException e) {
        LOG.log(Level.DEBUG, "Cannot listen at {0}: {1}", address.getHostAddress(), e.getMessage());
        failure =
            new IOException(
                "Cannot listen for RDMA at " + address.getHostAddress() + ": " + e.getMessage(), e);
      }
    }
    if (found.isEmpty()) {
      throw failure;
    }
  }

  private Listening listenAt(InetAddress address) throws IOException {
    try (ConnectListener probe = ConnectListener.bind(address)) {
      Port port = Port.of(probe.id());
      for (Listening each : listening) {
        if (each.address.getAddress().equals(address)
            && each.port.equals(port)
            && !each.listener.hasEnded()) {
          return each;
        }
      }
      int speed = PortState.of(probe.id()).speed();
      RingExporter rings = new RingExporter(address, settings, incarnation);
      ConnectListener listener =
          ConnectListener.listen(address, settings, request -> onRequest.accept(request, rings));
      return new Listening(listener, listener.id().localAddress(), port, speed);
    }
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    listening.forEach(each -> each.listener.close());
    listening = List.of();
  }
}

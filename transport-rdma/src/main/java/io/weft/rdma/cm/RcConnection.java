package io.weft.rdma.cm;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.path.PathResolver;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.PathRecord;
import io.weft.rdma.verbs.QueuePair;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The connection manager's side of one reliable connection. One thread takes it through its steps;
 * any may ask whether it has ended.
 */
public final class RcConnection {
  private static final int RETRIES = 7;

  /**
   * The RNR retry count. Credit prevents receiver-not-ready, so a peer that causes it anyway is
   * soon disconnected.
   */
  private static final int NOT_READY_RETRIES = 1;

  /** The most RDMA Reads that either end has in flight, if both devices allow so many. */
  private static final int READS = 16;

  private static final int LONGEST_STEP_MILLIS = 60_000;

  private final CmId id;
  private final LinkTerms terms;
  private final ArmedBell armedBell = new ArmedBell();
  private final Map<CmEvent.Type, CompletableFuture<CmEvent>> steps =
      Map.of(
          CmEvent.Type.ADDR_RESOLVED, new CompletableFuture<>(),
          CmEvent.Type.ROUTE_RESOLVED, new CompletableFuture<>(),
          CmEvent.Type.ESTABLISHED, new CompletableFuture<>());
  private volatile @Nullable String end;
  private @Nullable Route route;

  /** What the end that connects needs in order to take a bad path out of the cache. */
  private record Route(ResourceScope owner, Runnable drop) {}

  /** Takes over the events of an id, such as that of a connect request. */
  public RcConnection(CmId id, LinkTerms terms) {
    this.terms = terms;
    this.id = id;
    id.onEvent(this::onEvent);
  }

  /** Finds the device and the route by which a peer is reached. */
  public static RcConnection resolve(
      ResourceScope owner, InetSocketAddress peer, LinkTerms terms, Deadline deadline)
      throws IOException {
    CmId id = owner.own(owner.fabric().events().newConnectedId());
    RcConnection connection = new RcConnection(id, terms);
    terms.classify(id);
    id.resolveAddress(peer, millis(deadline));
    connection.await(CmEvent.Type.ADDR_RESOLVED, deadline, "resolving the address");
    connection.route =
        new Route(
            owner,
            ConnectRoutes.SHARED.find(id, terms.trafficClass(), connection.new Routing(deadline)));
    return connection;
  }

  private static int millis(Deadline deadline) {
    return (int) Math.max(1, Math.min(deadline.remainingMillis(), LONGEST_STEP_MILLIS));
  }

  public CmId id() {
    return id;
  }

  /**
   * The link's bell, which is raised when the connection ends and for any other event that the link
   * must wake for.
   */
  public ArmedBell armedBell() {
    return armedBell;
  }

  /** Connects the id's queue pair as a client. */
  public void connect(Device device, QueuePair pair, byte[] privateData, Deadline deadline)
      throws IOException {
    setAckTimeout();
    CmId.ConnectionParameters parameters = parameters(device, READS, READS);
    Route taken = Objects.requireNonNull(route);
    CompletableFuture<CmEvent> outcome =
        Objects.requireNonNull(steps.get(CmEvent.Type.ESTABLISHED));
    InetSocketAddress peer = id.peerAddress();
    if (device.isIwarp()) {
      IwarpConnects.start(taken.owner(), peer, () -> id.connect(parameters, privateData), outcome);
    } else {
      id.connect(parameters, privateData);
    }
    try {
      ControlThreadWait.await(
          outcome,
          deadline,
          device.isIwarp() ? "connecting to TCP port " + peer.getPort() : "connecting");
    } catch (IOException e) {
      if (device.isIwarp()) {
        IwarpConnects.abandon(peer, outcome);
      }
      taken.drop().run();
      throw e;
    }
    // Tear-down runs newest first, so this step runs while the queue pair is still open.
    taken.owner().own(() -> dropIfBroken(taken, pair));
  }

  /**
   * Evicts the route from the cache if the queue pair is in the error state. Unanswered packets
   * cause that state; an orderly disconnect does not.
   */
  private static void dropIfBroken(Route taken, QueuePair pair) throws IOException {
    if (pair.state().isBroken()) {
      taken.drop().run();
    }
  }

  /** Accepts the request that this id came with. The queue pair can send once this returns. */
  public void accept(Device device, CmEvent request) throws IOException {
    setAckTimeout();
    id.accept(parameters(device, request.readsServed(), request.readsWanted()));
  }

  private static CmId.ConnectionParameters parameters(Device device, int readsOut, int readsIn) {
    return new CmId.ConnectionParameters(
        Math.min(readsOut, device.maxReadsOut()),
        Math.min(readsIn, device.maxReadsIn()),
        RETRIES,
        NOT_READY_RETRIES);
  }

  private void setAckTimeout() {
    Quietly.close(
        () ->
            id.setAckTimeout(terms.ackTimeout())); // iWARP and kernels before 5.1 lack the option.
  }

  /** Why the connection has ended, or null while it lasts. */
  public @Nullable String end() {
    return end;
  }

  private void await(CmEvent.Type step, Deadline deadline, String name) throws IOException {
    ControlThreadWait.await(Objects.requireNonNull(steps.get(step)), deadline, name);
  }

  private void onEvent(CmEvent event) {
    if (event.isLossOfDevice()) {
      ConnectRoutes.SHARED.forget();
    }
    CompletableFuture<CmEvent> step = steps.get(event.type());
    if (step != null) {
      step.complete(event);
    } else if (event.type() != CmEvent.Type.UNKNOWN) {
      String said = new String(event.privateData(), StandardCharsets.UTF_8).trim();
      String reason = said.isEmpty() ? event.toString() : "the peer says " + Printable.quote(said);
      end = reason;
      steps.values().forEach(each -> each.completeExceptionally(new IOException(reason)));
      armedBell.raise();
    }
  }

  private final class Routing implements PathResolver.Connect<PathRecord> {
    private static final String STEP = "resolving the route";

    private final Deadline deadline;

    Routing(Deadline deadline) {
      this.deadline = deadline;
    }

    @Override
    public Optional<PathRecord> query() throws IOException {
      id.resolveRoute(millis(deadline));
      RcConnection.this.await(CmEvent.Type.ROUTE_RESOLVED, deadline, STEP);
      return id.path();
    }

    @Override
    public boolean apply(PathRecord path) throws IOException {
      try {
        id.setPath(path);
      } catch (IOException refused) {
        return false;
      }
      RcConnection.this.await(CmEvent.Type.ROUTE_RESOLVED, deadline, STEP);
      return true;
    }

    @Override
    public <T> T await(Future<T> answer) throws IOException {
      return ControlThreadWait.await(answer, deadline, STEP);
    }
  }
}

package io.weft.rdma.cm;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.rdma.path.PathResolver;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.PathRecord;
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
  /**
   * The exponent for an ACK time-out of 134 ms. With its retries, a connection survives about a
   * second of silence.
   */
  private static final int ACK_TIMEOUT = 15;

  private static final int RETRIES = 7;

  /**
   * The RNR retry count. Credit prevents receiver-not-ready, so a peer that causes it anyway is
   * soon disconnected.
   */
  private static final int NOT_READY_RETRIES = 1;

  /**
   * The node's RDMA Reads in flight. It reads only rendezvous data, one Read at a time, which any
   * device that supports Reads can issue and serve.
   */
  private static final int NODE_READS = 1;

  private static final int LONGEST_STEP_MILLIS = 60_000;

  private final CmId id;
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
  public RcConnection(CmId id) {
    this.id = id;
    id.onEvent(this::onEvent);
  }

  /** Finds the device and the route by which a peer is reached. */
  public static RcConnection resolve(ResourceScope owner, InetSocketAddress peer, Deadline deadline)
      throws IOException {
    CmId id = owner.own(owner.fabric().events().newConnectedId());
    RcConnection connection = new RcConnection(id);
    id.resolveAddress(peer, millis(deadline));
    connection.await(CmEvent.Type.ADDR_RESOLVED, deadline, "resolving the address");
    connection.route =
        new Route(owner, ConnectRoutes.SHARED.find(id, connection.new Routing(deadline)));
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

  /** Connects the id's queue pair as a client, with up to {@code reads} RDMA Reads in flight. */
  public void connect(byte[] token, int reads, Deadline deadline) throws IOException {
    shortenAckTimeout();
    id.connect(new CmId.ConnectionParameters(reads, NODE_READS, RETRIES, NOT_READY_RETRIES), token);
    Route taken = Objects.requireNonNull(route);
    try {
      await(CmEvent.Type.ESTABLISHED, deadline, "connecting");
    } catch (IOException e) {
      taken.drop().run();
      throw e;
    }
    // Tear-down runs newest first, so this step runs while the queue pair is still open.
    taken.owner().own(() -> dropIfBroken(taken));
  }

  /**
   * Evicts the route from the cache if the queue pair is in the error state. Unanswered packets
   * cause that state; an orderly disconnect does not.
   */
  private void dropIfBroken(Route taken) throws IOException {
    if (id.hasBrokenPair()) {
      taken.drop().run();
    }
  }

  /**
   * Accepts a client, which may have up to {@code reads} RDMA Reads in flight. The queue pair can
   * send once this returns.
   */
  public void accept(int reads) throws IOException {
    shortenAckTimeout();
    id.accept(new CmId.ConnectionParameters(NODE_READS, reads, RETRIES, NOT_READY_RETRIES));
  }

  private void shortenAckTimeout() {
    Quietly.close(() -> id.setAckTimeout(ACK_TIMEOUT)); // Kernels before 5.1 lack the option.
  }

  /** Why the connection has ended, or null while it lasts. */
  public @Nullable String end() {
    return end;
  }

  private void await(CmEvent.Type step, Deadline deadline, String name) throws IOException {
    ControlThreadWait.await(Objects.requireNonNull(steps.get(step)), deadline, name);
  }

  private void onEvent(CmEvent event) {
    if (event.type() == CmEvent.Type.ADDR_CHANGE || event.type() == CmEvent.Type.DEVICE_REMOVAL) {
      ConnectRoutes.SHARED.forget();
    }
    CompletableFuture<CmEvent> step = steps.get(event.type());
    if (step != null) {
      step.complete(event);
    } else if (event.type() != CmEvent.Type.ADDR_CHANGE && event.type() != CmEvent.Type.UNKNOWN) {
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

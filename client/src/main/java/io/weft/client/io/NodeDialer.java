package io.weft.client.io;

import io.weft.client.ClientException;
import io.weft.core.codec.Capabilities;
import io.weft.core.hello.DialRound;
import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.KnownGroup;
import io.weft.core.hello.LoginDeniedException;
import io.weft.core.hello.MoveTicket;
import io.weft.core.hello.NotLeaderException;
import io.weft.core.metric.ProcessMetric;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Partitioning;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Embedder;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import java.io.IOException;
import java.nio.channels.ClosedSelectorException;
import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens a link to one of the nodes that a URL names. One thread dials at a time. */
public final class NodeDialer implements AutoCloseable {
  /**
   * The seed for {@code randomize}. It is shared by the process, so that all its connections start
   * at the same node.
   */
  private static final long SEED = new SecureRandom().nextLong();

  private final List<Endpoint> endpoints;
  private final NodeRotation order;
  private final DialState dialState = new DialState(DialState.Purpose.USE);
  private final KnownGroup known;
  private final boolean takesFollower;
  private final boolean canMove;
  private volatile Endpoint current;

  /** Set while the link is a sublink of one that another dialer has made. */
  private volatile @Nullable Reached borrowed;

  private volatile Embedder.@Nullable Lease lease;

  /**
   * What a hello has found out about its node.
   *
   * @param process as in {@link DialState#process}
   */
  record Reached(
      Endpoint endpoint, boolean isReplica, Capabilities capabilities, long group, long process) {}

  /**
   * Makes a dialer that takes any partition, until it is {@linkplain #pin pinned}. With {@code
   * takesFollower}, a round that finds no leader settles for another replica.
   */
  NodeDialer(List<Endpoint> endpoints, boolean takesFollower) {
    this.takesFollower = takesFollower;
    canMove = endpoints.stream().anyMatch(Endpoint::canMove);
    order = new NodeRotation(endpoints);
    known = KnownGroup.behind(endpoints);
    current = order.current();
    this.endpoints = endpoints;
    dialState.want(Partitioning.ANY);
    dialState.allowSharing();
  }

  /**
   * Makes a dialer for one partition of the same nodes, which is closed separately. Any thread may
   * call.
   */
  NodeDialer forPartition(int partition) {
    NodeDialer other = new NodeDialer(endpoints, takesFollower);
    other.pin(partition);
    return other;
  }

  /** Has all later rounds ask for this partition. Any thread may call. */
  void pin(int partition) {
    dialState.want(partition);
    order.seek(partition);
  }

  /** Starts an embedded node, unless it is running. */
  public static Embedder.Lease lease(Endpoint endpoint, Settings settings) throws ClientException {
    try {
      return Services.one(Embedder.class, "weft-node").lease(endpoint.host(), settings);
    } catch (IOException e) {
      throw new ClientException(null, describe(endpoint, e), e);
    }
  }

  private static String describe(Endpoint endpoint, IOException failure) {
    String reason = Printable.reason(failure);
    return reason.contains(endpoint.toString())
        ? reason
        : "Cannot connect to " + endpoint + ": " + reason;
  }

  /** The node that was reached last. */
  Endpoint current() {
    return current;
  }

  /** Takes the addresses that the current link's leader has given for its replicas. */
  void onReplicas(List<String> addresses) {
    known.learn(reached().group(), addresses);
  }

  /** The node that the last link leads to. */
  Reached reached() {
    Reached other = borrowed;
    return other != null
        ? other
        : new Reached(
            current,
            dialState.hasMetReplica(),
            dialState.capabilities(),
            dialState.group(),
            dialState.process());
  }

  /** Notes that the link is a sublink to this node, in place of one that a round has made. */
  void onSublink(Reached node) {
    borrowed = node;
    current = node.endpoint();
    order.turnTo(current);
  }

  /** That of the link that was made last, or null if that link cannot move. */
  @Nullable MoveTicket moveTicket() {
    return dialState.moveTicket();
  }

  boolean areReplicas() {
    return dialState.hasMetReplica() || reached().isReplica();
  }

  /** Whether any node is named by a host name, whose address may change. */
  boolean canMove() {
    return canMove;
  }

  /** Sets the order of the rounds that follow the loss of a link. */
  void onLinkLost() {
    if (areReplicas()) {
      // The leader has died or been deposed, and may take long to say so.
      order.advance();
    } else {
      order.preferCurrent();
    }
  }

  /** Has the next round begin with another node. */
  void rotate() {
    order.advance();
  }

  /** Whether a round failed because the login was denied, which a retry would not fix. */
  static boolean isDenial(@Nullable Throwable failure) {
    return failure != null && failure.getCause() instanceof LoginDeniedException;
  }

  /** Starts a round with its pause. An interrupt ends that, and its flag is kept. */
  void beginRound(RetryBackoff retries) throws ClientException {
    order.begin(retries.settingsForDial(), SEED);
    if (retries.made() > 0) {
      ProcessMetric.CONNECT_RETRIES.add(1);
    }
    try {
      Thread.sleep(retries.next());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClientException(null, "Interrupted while connecting", e);
    }
  }

  /** Tries each node once. An interrupt ends it, and its flag is kept. */
  ClientLink dialRound(RetryBackoff retries, Sleeper sleeper) throws ClientException {
    borrowed = null;
    Settings settings = retries.settingsForDial();
    DialRound round =
        new DialRound(order.round(), known, settings, dialState, retries.reachMillis());
    if (takesFollower) {
      round.relayAtOnce();
    }
    try {
      ClientLink link = current.isEmbedded() ? dialEmbedded(settings) : round.run();
      if (link == null) {
        return afterMisses(round, retries, sleeper);
      }
      current = round.endpoint();
      if (order.turnTo(current) && areReplicas()) {
        order.rememberLeader();
      }
      return attached(link, sleeper);
    } catch (IOException e) {
      throw new ClientException(null, describe(current, e), e);
    }
  }

  /** Settles for a follower if that will do, and otherwise throws with every reason. */
  private ClientLink afterMisses(DialRound round, RetryBackoff retries, Sleeper sleeper)
      throws ClientException {
    Set<String> reasons = new LinkedHashSet<>();
    IOException last = new IOException();
    for (DialRound.Miss miss : round.misses()) {
      reasons.add(describe(miss.endpoint(), miss.cause()));
      last = weight(miss.cause()) >= weight(last) ? miss.cause() : last;
    }
    if (last instanceof LoginDeniedException) {
      throw new ClientException(ErrorCode.FORBIDDEN, Printable.reason(last), last);
    }
    if (takesFollower && last instanceof NotLeaderException follower) {
      try {
        DialState visit = new DialState(DialState.Purpose.MONITOR);
        visit.want(dialState.partition());
        current = follower.replica();
        return attached(Dialer.dial(current, retries.settingsForDial(), visit), sleeper);
      } catch (IOException e) {
        reasons.add(describe(follower.replica(), e));
      }
    }
    // Waiting for an election is futile if the group has a leader that the URL cannot lead to.
    boolean isFutile = order.size() == 1 && round.isDeadEnd();
    if (areReplicas() && !isFutile && !(last instanceof SSLException)) {
      retries.awaitLeader();
    }
    String all = String.join("; ", reasons);
    throw new ClientException(last instanceof SSLException ? ErrorCode.FORBIDDEN : null, all, last);
  }

  /**
   * Ranks a round's failures; the highest decides the outcome. "Not the leader" outranks a denied
   * login, because a replica that gives that answer has accepted the login.
   */
  private static int weight(IOException failure) {
    if (failure instanceof NotLeaderException) {
      return 2;
    }
    return failure instanceof LoginDeniedException ? 1 : 0;
  }

  private ClientLink dialEmbedded(Settings settings) throws IOException, ClientException {
    if (!settings.get(ClientSettings.PASSWORD).isEmpty()) {
      LogOnce.warn("A vm:// connection is trusted, so the name and password are not checked.");
    }
    Embedder.Lease held = lease == null ? lease(current, settings) : lease;
    lease = held;
    return Objects.requireNonNull(held).connect(Math.max(0, dialState.partition()));
  }

  private static ClientLink attached(ClientLink link, Sleeper sleeper) throws IOException {
    try {
      link.attach(sleeper.newBell(() -> {}));
      return link;
    } catch (IOException | ClosedSelectorException e) {
      link.close();
      throw e;
    }
  }

  @Override
  public void close() {
    Quietly.close(lease);
  }
}

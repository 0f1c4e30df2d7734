package io.weft.node.hello;

import io.weft.core.codec.MalformedException;
import io.weft.core.hello.HandshakeFraming;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.MovableNodeLink;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.Set;

/**
 * The hellos that are under way, bounded in number and time. Owned by the handshake listener's
 * thread.
 */
final class PendingHandshakes {
  static final int CAPACITY = 1024;

  private static final Logger LOG = System.getLogger("io.weft.hello");

  /** Oldest first, which is also the order of their deadlines. */
  private final Set<ServerHandshake> waiting = new LinkedHashSet<>();

  /** The handshakes whose proofs have yet to be checked, in the order in which the proofs came. */
  private final Map<ServerHandshake, Authenticator.Attempt> proving = new LinkedHashMap<>();

  private final RateLimitedLog rateLimitedLog = new RateLimitedLog();
  private final TlsHandshakePool handshakes = new TlsHandshakePool();
  private final ServerHandshake.Context context;
  private final Authenticator authenticator;
  private final SharedLinks sharedLinks;
  private final long timeoutMillis;

  private interface Move {
    void make() throws IOException;
  }

  PendingHandshakes(
      PartitionRoutes routes,
      TransportAcceptors acceptors,
      SharedLinks sharedLinks,
      AdmissionPolicy admissionPolicy,
      Settings settings) {
    this.sharedLinks = sharedLinks;
    timeoutMillis = settings.get(NodeSettings.HELLO_TIMEOUT);
    authenticator = new Authenticator(admissionPolicy.users(), rateLimitedLog);
    context =
        new ServerHandshake.Context(
            routes,
            acceptors,
            sharedLinks.process(),
            authenticator,
            admissionPolicy,
            handshakes,
            new MoveTickets(),
            new ClientRelay(settings, admissionPolicy.users().audit()));
  }

  /**
   * Starts a hello for a new connection. At capacity it evicts an older one instead of refusing, or
   * silent connections could lock clients out.
   */
  void admit(SocketChannel socket, Selector selector) {
    if (waiting.size() >= CAPACITY && !evictSilent()) {
      ServerHandshake oldest =
          waiting.stream()
              .filter(each -> !each.isLoggedIn())
              .findFirst()
              .orElse(waiting.iterator().next());
      dropWithWarning(oldest, "crowd", CAPACITY + " newer hellos are under way");
    }
    try {
      HandshakeFraming.prepare(socket);
      SelectionKey key = socket.register(selector, SelectionKey.OP_READ);
      ServerHandshake serverHandshake =
          new ServerHandshake(key, context, Deadline.afterMillis(timeoutMillis));
      key.attach(serverHandshake);
      waiting.add(serverHandshake);
    } catch (IOException alreadyGone) {
      Quietly.close(socket);
    }
  }

  /**
   * Closes the oldest connection that is silent or has been rejected, and tells whether there was
   * one.
   */
  boolean evictSilent() {
    for (ServerHandshake each : waiting) {
      if (each.isSilentOrRejected()) {
        drop(each, "it is silent and its place is needed");
        return true;
      }
    }
    return false;
  }

  /** Closes the hellos that have been offered a link to an entrance. */
  void endHellosAt(Entrance entrance) {
    waiting.stream()
        .filter(each -> entrance.equals(each.entrance()))
        .toList()
        .forEach(each -> drop(each, "its partition is no longer served here"));
  }

  void endRelays(int partition) {
    context.relay().drop(partition);
  }

  void serve(SelectionKey key) {
    ServerHandshake serverHandshake = (ServerHandshake) key.attachment();
    guard(
        serverHandshake,
        () -> {
          NodeLink link = serverHandshake.advance();
          Authenticator.Attempt attempt = serverHandshake.attempt();
          Endpoint leader = serverHandshake.relayTarget();
          if (link != null) {
            key.cancel();
            handOver(serverHandshake, link);
          } else if (leader != null) {
            key.cancel();
            forget(serverHandshake);
            context
                .relay()
                .add(
                    (SocketChannel) key.channel(),
                    serverHandshake.initiator(),
                    serverHandshake.referredPartition(),
                    leader);
          } else if (attempt != null) {
            proving.put(serverHandshake, attempt);
          }
        });
  }

  private void handOver(ServerHandshake serverHandshake, NodeLink link) throws IOException {
    forget(serverHandshake);
    MovableNodeLink moving = serverHandshake.moving();
    if (moving != null) {
      moving.moveTo(link);
      return;
    }
    boolean taken = false;
    try {
      Entrance entrance = Objects.requireNonNull(serverHandshake.entrance());
      if (serverHandshake.isShared()) {
        sharedLinks.add(link, serverHandshake.caller(link), entrance);
      } else {
        entrance.onLink.accept(link, serverHandshake.caller(link));
      }
      taken = true;
    } finally {
      if (!taken) {
        Quietly.close(link);
      }
    }
  }

  /** Runs one step of a hello, so that any failure ends only that hello. */
  private void guard(ServerHandshake serverHandshake, Move move) {
    try {
      move.make();
    } catch (IncompatiblePeerException e) {
      serverHandshake.reject();
      rateLimitedLog.warn(e.subject(), closing(serverHandshake, Printable.reason(e)));
    } catch (MalformedException e) {
      dropWithWarning(serverHandshake, "garbage", "it sent " + e.getMessage());
    } catch (IOException e) {
      // Health checks and clients that give up end here.
      drop(serverHandshake, Printable.reason(e));
    } catch (RuntimeException | LinkageError | ServiceConfigurationError | VirtualMachineError e) {
      forget(serverHandshake);
      serverHandshake.abandon();
      LOG.log(Level.ERROR, "The hello from " + serverHandshake.peer() + " failed", e);
    }
  }

  /**
   * Handles timeouts, TLS handshakes and proofs that are due. Returns the milliseconds until the
   * next is due, at least 1.
   */
  long tend() {
    long overdue = expire();
    long stalled = handshakes.tend(this::serve, this::evictStalled);
    return Math.min(Math.min(overdue, stalled), checkProofs());
  }

  private void evictStalled(SelectionKey key) {
    dropWithWarning(
        (ServerHandshake) key.attachment(),
        "stalled",
        "its TLS handshake is slow, and others wait");
  }

  private long expire() {
    while (!waiting.isEmpty()) {
      ServerHandshake oldest = waiting.iterator().next();
      long millis = oldest.deadline().remainingMillis();
      if (millis > 0) {
        return millis;
      }
      String reason = "its hello took more than helloTimeout, " + timeoutMillis + " ms";
      // A client that tries to move is still served, and tries again.
      if (oldest.isSilentOrRejected() || oldest.moving() != null) {
        drop(oldest, reason);
      } else {
        dropWithWarning(oldest, "timeout", reason);
      }
    }
    return Long.MAX_VALUE;
  }

  private long checkProofs() {
    long now = Authenticator.now();
    List<Map.Entry<ServerHandshake, Authenticator.Attempt>> due =
        proving.entrySet().stream()
            .filter(each -> authenticator.delay(each.getValue(), now) == 0)
            .map(each -> Map.entry(each.getKey(), each.getValue()))
            .sorted(Comparator.comparingInt(each -> authenticator.suspicion(each.getValue(), now)))
            .toList();
    for (Map.Entry<ServerHandshake, Authenticator.Attempt> each : due) {
      // A failure just now may have delayed this check again.
      if (authenticator.delay(each.getValue(), now) == 0) {
        proving.remove(each.getKey());
        guard(each.getKey(), () -> each.getKey().judge(now));
      }
    }
    return proving.values().stream()
        .mapToLong(attempt -> Math.max(1, authenticator.delay(attempt, now)))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void drop(ServerHandshake serverHandshake, String reason) {
    LOG.log(Level.DEBUG, close(serverHandshake, reason));
  }

  private void dropWithWarning(ServerHandshake serverHandshake, String subject, String reason) {
    rateLimitedLog.warn(subject, close(serverHandshake, reason));
  }

  /** Closes the connection, and returns a line for the log. */
  private String close(ServerHandshake serverHandshake, String reason) {
    forget(serverHandshake);
    serverHandshake.abandon();
    return closing(serverHandshake, reason);
  }

  private static String closing(ServerHandshake serverHandshake, String reason) {
    return "Closed the connection from " + serverHandshake.peer() + ": " + reason;
  }

  private void forget(ServerHandshake serverHandshake) {
    waiting.remove(serverHandshake);
    proving.remove(serverHandshake);
  }

  void clear() {
    waiting.forEach(ServerHandshake::abandon);
    waiting.clear();
    proving.clear();
    handshakes.close();
    context.relay().close();
  }
}

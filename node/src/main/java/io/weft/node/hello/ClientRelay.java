package io.weft.node.hello;

import io.weft.core.hello.HandshakeFraming;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.node.audit.AuditEvent;
import io.weft.node.audit.AuditLog;
import io.weft.node.audit.Initiator;
import io.weft.node.audit.Outcome;
import io.weft.node.audit.Trail;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A follower's relay for clients that cannot reach the leader, as behind a load balancer. It copies
 * bytes between each client's socket and one to the leader, and understands none of them: the
 * client logs in at the leader, and its TLS ends there. For the handshake listener's thread. The
 * copying is done by a thread of its own, which starts with the first client.
 */
final class ClientRelay implements AutoCloseable {
  /** The most that is read at once, and so the most that can wait in each direction. */
  private static final int BUFFER = 16 * 1024;

  private static final int CONNECT_MILLIS = 2000;

  /** How long one end may stay open after the other has closed. */
  private static final long LINGER_MILLIS = 10_000;

  private static final long SWEEP_MILLIS = 1000;
  private static final long STOP_MILLIS = 10_000;

  private final Set<Pair> pairs = ConcurrentHashMap.newKeySet();
  private final Queue<Pair> connected = new ConcurrentLinkedQueue<>();
  private final long mostClients;
  private final AuditLog audit;
  private @Nullable Selector selector;
  private @Nullable Thread copier;
  private volatile boolean isStopping;

  ClientRelay(Settings settings, AuditLog audit) {
    this.audit = audit;
    mostClients =
        Math.min(
            settings.get(LimitSettings.MAX_CONNECTIONS),
            Runtime.getRuntime().maxMemory() / 8 / (2 * BUFFER));
  }

  boolean isFull() {
    return pairs.size() >= mostClients;
  }

  /** Takes over a client's socket. If the leader cannot be reached, the client finds it closed. */
  void add(SocketChannel client, Initiator who, Endpoint leader) throws IOException {
    if (selector == null) {
      Selector opened = Selector.open();
      selector = opened;
      copier = start("weft-relay", () -> copy(opened));
    }
    Selector ready = selector;
    Pair pair = new Pair(client, SocketChannel.open());
    pairs.add(pair);
    // A name can take long to resolve, and the other clients must not wait for that.
    start("weft-relay-connect", () -> connect(pair, who, leader, ready));
  }

  /** Closes all relayed clients. */
  void dropAll() {
    pairs.forEach(Pair::close);
    if (selector != null) {
      // A registered socket is closed only at its selector's next turn.
      selector.wakeup();
    }
  }

  private static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private void connect(Pair pair, Initiator who, Endpoint leader, Selector ready) {
    try {
      pair.leader
          .socket
          .socket()
          .connect(new InetSocketAddress(leader.host(), leader.port()), CONNECT_MILLIS);
      String as = Initiator.textOf((InetSocketAddress) pair.leader.socket.getLocalAddress());
      audit.record(Trail.CLIENTS, who, AuditEvent.of("relay").with("as", as), Outcome.DONE);
      connected.add(pair);
      ready.wakeup();
    } catch (IOException e) {
      pair.close();
      LogOnce.inform(
          System.getLogger("io.weft.hello"),
          "A client was not relayed, since the leader's port at "
              + leader.hostAndPort()
              + " cannot be reached: "
              + Printable.reason(e));
    }
  }

  private void copy(Selector ready) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER);
    Deadline sweep = Deadline.afterMillis(SWEEP_MILLIS);
    try {
      while (!isStopping) {
        ready.select(key -> ((End) key.attachment()).serve(buffer), SWEEP_MILLIS);
        for (Pair next = connected.poll(); next != null; next = connected.poll()) {
          next.register(ready);
        }
        if (sweep.hasPassed()) {
          sweep = Deadline.afterMillis(SWEEP_MILLIS);
          pairs.stream().filter(each -> each.linger.hasPassed()).forEach(Pair::close);
        }
      }
    } catch (IOException e) {
      System.getLogger("io.weft.hello").log(Level.ERROR, "Clients are no longer relayed", e);
    }
  }

  @Override
  public void close() {
    isStopping = true;
    if (selector != null && copier != null) {
      selector.wakeup();
      Quietly.join(copier, STOP_MILLIS);
      List.copyOf(pairs).forEach(Pair::close);
      Quietly.close(selector);
    }
  }

  private final class Pair {
    final End client;
    final End leader;
    Deadline linger = Deadline.NEVER;

    Pair(SocketChannel ofClient, SocketChannel ofLeader) {
      client = new End(this, ofClient);
      leader = new End(this, ofLeader);
    }

    void register(Selector ready) {
      try {
        client.register(ready);
        leader.register(ready);
      } catch (IOException | CancelledKeyException e) {
        close();
      }
    }

    void close() {
      Quietly.close(client.socket);
      Quietly.close(leader.socket);
      pairs.remove(this);
    }
  }

  /** One socket of a pair. It is read only while the other has taken all that was read before. */
  private static final class End {
    private final Pair pair;
    private final SocketChannel socket;
    private @Nullable SelectionKey key;
    private @Nullable ByteBuffer unwritten;
    private boolean hasEnded;

    End(Pair pair, SocketChannel socket) {
      this.pair = pair;
      this.socket = socket;
    }

    void register(Selector ready) throws IOException {
      HandshakeFraming.prepare(socket);
      // If both hosts die, nothing else would ever end the pair.
      socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
      key = socket.register(ready, SelectionKey.OP_READ, this);
    }

    void serve(ByteBuffer buffer) {
      End other = pair.client.equals(this) ? pair.leader : pair.client;
      try {
        if (unwritten != null) {
          socket.write(unwritten);
          unwritten = unwritten.hasRemaining() ? unwritten : null;
        }
        if (!hasEnded && other.unwritten == null) {
          passOn(buffer.clear(), other);
        }
        if (hasEnded && other.hasEnded) {
          pair.close();
        } else {
          watch(other);
          other.watch(this);
        }
      } catch (IOException | CancelledKeyException e) {
        pair.close();
      }
    }

    private void passOn(ByteBuffer buffer, End other) throws IOException {
      if (socket.read(buffer) < 0) {
        // Closing the other socket with bytes unread would reset it, and lose the last answer.
        hasEnded = true;
        pair.linger = Deadline.afterMillis(LINGER_MILLIS);
        other.socket.shutdownOutput();
      } else {
        other.socket.write(buffer.flip());
        if (buffer.hasRemaining()) {
          other.unwritten = ByteBuffer.allocate(buffer.remaining()).put(buffer).flip();
        }
      }
    }

    private void watch(End other) {
      int reading = hasEnded || other.unwritten != null ? 0 : SelectionKey.OP_READ;
      Objects.requireNonNull(key)
          .interestOps(reading | (unwritten == null ? 0 : SelectionKey.OP_WRITE));
    }
  }
}

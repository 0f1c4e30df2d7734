package io.weft.replication.wire;

import io.weft.core.access.Credential;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.hello.AdmissionPolicy;
import io.weft.node.hello.HandshakeListener;
import io.weft.node.hello.ListeningPort;
import io.weft.replication.journal.Threads;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The server for RPCs from the other replicas, with one thread for each link. Any thread may call.
 */
public final class PeerServer implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final int MOST_LINKS = 128;
  private static final int SHORTEST_SECRET = 16;
  private static final long STOP_MILLIS = 10_000;

  /** Answers a call, on the thread of its link. */
  public interface Handler {
    /**
     * Writes the reply. If this throws an {@link IOException}, its message is sent to the caller as
     * a refusal.
     */
    void answer(RpcKind kind, long group, Decoder question, Encoder answer) throws IOException;
  }

  private final Map<Thread, NodeLink> serving = new ConcurrentHashMap<>();
  private final Handler handler;
  private final long idleMillis;
  private final ListeningPort port;
  private final HandshakeListener handshakeListener;

  /** Starts to listen. The exception's message is for users. */
  public PeerServer(InetSocketAddress bind, Settings settings, Handler handler) throws IOException {
    check(bind, settings);
    this.handler = handler;
    idleMillis = 25 * settings.get(ReplicaSettings.ELECTION_TIMEOUT);
    String secret = settings.get(ReplicaSettings.SECRET);
    // A secret is too long to guess, and a slow hash would slow an election.
    Users users =
        secret.isEmpty()
            ? Users.NONE
            : Users.only(PeerDialer.USER, Credential.of(secret, Credential.FEWEST_ITERATIONS));
    AdmissionPolicy admissionPolicy = AdmissionPolicy.of(settings, users, bind);
    port = ListeningPort.bind(bind, !secret.isEmpty(), secret.isEmpty());
    try {
      handshakeListener =
          new HandshakeListener(
              port, admissionPolicy, settings, new SecureRandom().nextLong(), this::admit);
    } catch (IOException e) {
      port.close();
      throw e;
    }
  }

  /**
   * Throws, with a message for users, if the secret is too short or the replication port would
   * bypass the node's access control.
   */
  public static void check(InetSocketAddress bind, Settings settings) throws IOException {
    String secret = settings.get(ReplicaSettings.SECRET);
    String remedy =
        " Give all replicas the same replicaSecret, of 16 or more random characters, such as the output of: openssl rand -hex 16";
    if (!secret.isEmpty() && secret.length() < SHORTEST_SECRET) {
      throw new IOException("The replicas' secret is too short." + remedy);
    }
    if (secret.isEmpty() && !settings.get(NodeSettings.USERS).isEmpty()) {
      throw new IOException(
          "Without a secret, the replicas' port would let anyone bypass the login." + remedy);
    }
    if (secret.isEmpty()
        && !bind.isUnresolved()
        && !bind.getAddress().isLoopbackAddress()
        && !settings.get(NodeSettings.ALLOW_ANONYMOUS)) {
      throw new IOException("Beyond loopback, anyone could pose as a replica." + remedy);
    }
  }

  private void admit(NodeLink link, Caller caller) {
    if (serving.size() >= MOST_LINKS) {
      link.close();
      return;
    }
    Thread thread = Threads.daemon("weft-replica-link", () -> serve(link, caller));
    serving.put(thread, link);
    thread.start();
  }

  private void serve(NodeLink link, Caller caller) {
    try (PeerChannel channel = new PeerChannel(link, idleMillis)) {
      while (true) {
        Decoder call = channel.receive();
        try {
          RpcKind kind = RpcKind.read(call);
          handler.answer(kind, call.getLong(), call, channel.frame().putBoolean(true));
        } catch (IOException e) {
          channel.frame().putBoolean(false).putString(Printable.reason(e));
        }
        channel.send();
      }
    } catch (IOException e) {
      LOG.log(Level.DEBUG, () -> "The link from " + caller.address() + " has ended", e);
    } catch (MalformedException e) {
      LogOnce.warn(
          "Closed a link to the replicas' port, %d, that is no replica's. Clients use the other port."
              .formatted(port.address().getPort()));
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "A call from " + caller.address() + " has failed", e);
    } finally {
      serving.remove(Thread.currentThread());
    }
  }

  public InetSocketAddress address() {
    return port.address();
  }

  /**
   * Closes the port and its links. The links' threads are not interrupted, since that would close
   * any file that they are writing.
   */
  @Override
  public void close() {
    handshakeListener.close();
    port.close();
    serving.values().forEach(NodeLink::close);
    serving.keySet().forEach(thread -> Quietly.join(thread, STOP_MILLIS));
  }
}

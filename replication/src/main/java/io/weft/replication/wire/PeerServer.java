package io.weft.replication.wire;

import io.weft.core.access.UserAccount;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Caller;
import io.weft.node.hello.AdmissionPolicy;
import io.weft.node.hello.HandshakeListener;
import io.weft.node.hello.ListeningPort;
import io.weft.replication.journal.Threads;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The server for RPCs from the other replicas, with one thread for each link. Any thread may call.
 */
public final class PeerServer implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.replication");
  private static final int SPARE_LINKS = 128;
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
  private volatile int mostLinks = SPARE_LINKS;
  private final Handler handler;
  private final PeerAccess access;
  private final long idleMillis;
  private final ListeningPort port;
  private final HandshakeListener handshakeListener;

  /** Starts to listen. The exception's message is for users. */
  public PeerServer(InetSocketAddress bind, Settings settings, Handler handler) throws IOException {
    check(bind, settings);
    this.handler = handler;
    idleMillis = 25 * settings.get(ReplicaSettings.ELECTION_TIMEOUT);
    access = new PeerAccess(settings);
    AdmissionPolicy admissionPolicy = AdmissionPolicy.of(access.ofPort(), access.users(), bind);
    port = ListeningPort.bind(bind, access.hasSecret(), !access.hasSecret());
    access.warnOfExceptions();
    try {
      handshakeListener = new HandshakeListener(port, admissionPolicy, settings, this::admit);
    } catch (IOException e) {
      port.close();
      throw e;
    }
  }

  /**
   * Throws, with a message for users, if the secret is missing or too short, or the replication
   * port would bypass the node's access control.
   */
  public static void check(InetSocketAddress bind, Settings settings) throws IOException {
    new PeerAccess(settings).check(bind);
  }

  /**
   * Allows for a cluster. A copy has a link from its leader, and in an election one from each other
   * copy. A machine has one for its reports and one for its partitions' calls. A link whose caller
   * has died stays for a while.
   */
  public void expect(int machines, int copies) {
    mostLinks = SPARE_LINKS + 4 * machines + 8 * copies;
  }

  private void admit(NodeLink link, Caller caller) {
    if (serving.size() >= mostLinks) {
      link.close();
      return;
    }
    Thread thread = Threads.daemon("weft-replica-link", () -> serve(link, caller));
    serving.put(thread, link);
    thread.start();
  }

  private void serve(NodeLink link, Caller caller) {
    boolean lacksSecret = access.hasSecret() && caller.account().equals(UserAccount.TRUSTED);
    try (PeerChannel channel = new PeerChannel(link, idleMillis)) {
      while (true) {
        Decoder call = channel.receive();
        if (lacksSecret && !access.isSecretOptional()) {
          throw new IOException("it has no secret, and replicaSecretOptionalUntil has passed");
        }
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

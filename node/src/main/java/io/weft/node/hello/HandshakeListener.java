package io.weft.node.hello;

import io.weft.core.ring.Region;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/**
 * Accepts connections on a node's port, and serves their hellos on a thread of its own. Any thread
 * may call.
 */
public final class HandshakeListener implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.hello");

  /**
   * Small enough that a flood of connections cannot evict a client from the pending handshakes
   * before its first bytes are read.
   */
  private static final int ACCEPTS_PER_TURN = 32;

  /**
   * File descriptors that accepting leaves free for what a hello must open: a link's file, or a
   * class file.
   */
  private static final int SPARE_DESCRIPTORS = 4;

  private static final long ACCEPT_PAUSE_MILLIS = 50;
  private static final long WARNING_PAUSE_MILLIS = 60_000;
  private static final long STOP_MILLIS = 30_000;

  private final TransportAcceptors acceptors;
  private final PendingHandshakes pendingHandshakes;
  private final Selector selector;
  private final ListeningPort port;
  private final boolean ownsPort;
  private final Thread thread;
  private final AtomicBoolean warnedOfPrivateRings = new AtomicBoolean();
  private volatile boolean stopping;
  private boolean starved;
  private Deadline nextAccept = Deadline.afterMillis(0);
  private Deadline nextWarning = Deadline.afterMillis(0);

  /**
   * Binds the port and starts to serve.
   *
   * @param onLink takes charge of each new link; runs on the listener's thread and must not block
   * @throws IOException with a message for users
   */
  public HandshakeListener(
      InetSocketAddress bind,
      Settings settings,
      Users users,
      long incarnation,
      BiConsumer<NodeLink, Caller> onLink)
      throws IOException {
    this(
        AdmissionPolicy.of(settings, users, bind),
        ListeningPort.bind(bind, users.areRequired(), settings.get(NodeSettings.ALLOW_ANONYMOUS)),
        true,
        settings,
        incarnation,
        onLink);
  }

  /** Starts to serve a port that stays open afterwards. */
  public HandshakeListener(
      ListeningPort port,
      AdmissionPolicy admissionPolicy,
      Settings settings,
      long incarnation,
      BiConsumer<NodeLink, Caller> onLink)
      throws IOException {
    this(admissionPolicy, port, false, settings, incarnation, onLink);
  }

  private HandshakeListener(
      AdmissionPolicy admissionPolicy,
      ListeningPort port,
      boolean ownsPort,
      Settings settings,
      long incarnation,
      BiConsumer<NodeLink, Caller> onLink)
      throws IOException {
    this.port = port;
    this.ownsPort = ownsPort;
    acceptors = new TransportAcceptors(settings, incarnation);
    pendingHandshakes = new PendingHandshakes(acceptors, admissionPolicy, settings, onLink);
    try {
      loadWhatNeedsDescriptors();
      selector = Selector.open();
    } catch (IOException e) {
      Quietly.close(ownsPort ? port : null);
      throw e;
    }
    thread = new Thread(this::run, "weft-hello-" + address().getPort());
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Triggers the JDK's lazy initialization early. The JDK opens file descriptors when it first
   * closes a socket and first timestamps a log line, and if none is free then, it can never do
   * either again.
   */
  private static void loadWhatNeedsDescriptors() throws IOException {
    Quietly.close(SocketChannel.open());
    Objects.requireNonNull(ZoneId.systemDefault().getRules());
  }

  /** See {@link TransportAcceptors#largestRing}. */
  public int largestRing() {
    return acceptors.largestRing();
  }

  /** The address as bound, with the port that was picked if 0 was asked for. */
  public InetSocketAddress address() {
    return port.address();
  }

  /**
   * Allocates memory for a ring: shared memory if possible, and otherwise private memory. May
   * block.
   */
  public Region allocate(int size) {
    try {
      Region shared = acceptors.get("shm").allocate(size);
      if (shared != null) {
        return shared;
      }
    } catch (IOException e) {
      LOG.log(
          warnedOfPrivateRings.getAndSet(true) ? Level.DEBUG : Level.WARNING,
          "A topic's ring cannot go in shared memory, so its subscribers on this host will be slower: "
              + Printable.reason(e));
    }
    return Region.allocate(size);
  }

  private void run() {
    try {
      SelectionKey accepting = port.channel.register(selector, 0);
      while (!stopping) {
        long pause = nextAccept.remainingMillis();
        accepting.interestOps(pause == 0 ? SelectionKey.OP_ACCEPT : 0);
        // Nothing here uses interrupts, and a stray one would end every select at once.
        Thread.interrupted();
        selector.select(Math.min(pendingHandshakes.tend(), pause == 0 ? Integer.MAX_VALUE : pause));
        boolean acceptable = selector.selectedKeys().remove(accepting);
        selector.selectedKeys().stream()
            .filter(SelectionKey::isValid)
            .forEach(pendingHandshakes::serve);
        selector.selectedKeys().clear();
        if (acceptable) {
          accept();
        }
      }
    } catch (IOException e) {
      LOG.log(Level.ERROR, "The node no longer listens on " + address(), e);
    } finally {
      pendingHandshakes.clear();
      Quietly.close(ownsPort ? port : null);
      Quietly.close(selector);
    }
  }

  private void accept() {
    List<SocketChannel> spare = new ArrayList<>();
    List<SocketChannel> accepted = new ArrayList<>();
    IOException failure = null;
    try {
      while (spare.size() < SPARE_DESCRIPTORS) {
        spare.add(SocketChannel.open());
      }
      SocketChannel socket;
      while (accepted.size() < ACCEPTS_PER_TURN && (socket = port.channel.accept()) != null) {
        accepted.add(socket);
        starved = false;
      }
    } catch (IOException e) {
      failure = e;
    }
    spare.forEach(Quietly::close);
    accepted.forEach(socket -> pendingHandshakes.admit(socket, selector));
    if (failure != null) {
      makeRoom(failure);
    }
  }

  /**
   * Pauses accepting after a failure, since the port stays ready while file descriptors are short
   * and retrying at once would spin. Silent connections are evicted only from the second failure in
   * a row, so that the real clients among them have one pause in which to speak.
   */
  private void makeRoom(IOException failure) {
    nextAccept = Deadline.afterMillis(ACCEPT_PAUSE_MILLIS);
    int evicted = 0;
    while (starved && evicted < ACCEPTS_PER_TURN && pendingHandshakes.evictSilent()) {
      evicted++;
    }
    starved = true;
    if (nextWarning.hasPassed()) {
      nextWarning = Deadline.afterMillis(WARNING_PAUSE_MILLIS);
      LOG.log(
          Level.WARNING,
          "Cannot accept a connection on %s: %s. If descriptors have run out, raise ulimit -n."
              .formatted(address(), failure.getMessage()));
    }
  }

  /**
   * Closes the unfinished hellos, and the port if this listener bound it. No link is handed over
   * once this has returned.
   */
  public void stopListening() {
    stopping = true;
    selector.wakeup();
    Quietly.join(thread, STOP_MILLIS);
  }

  /**
   * Stops listening and frees the transports, so their links and ring shares must have been closed.
   */
  @Override
  public void close() {
    stopListening();
    acceptors.close();
  }
}

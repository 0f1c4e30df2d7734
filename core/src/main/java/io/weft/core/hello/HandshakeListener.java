package io.weft.core.hello;

import io.weft.core.access.Caller;
import io.weft.core.access.Users;
import io.weft.core.ring.Region;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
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

/** A node's port. It serves hellos on a thread of its own. Any thread may call. */
public final class HandshakeListener implements AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.hello");

  /** Few enough that a flood cannot push a client out of the lobby before its greeting is read. */
  private static final int ACCEPTS_PER_TURN = 32;

  /** Left free by accepting, for what a hello opens: a link's file, or a class in a folder. */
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
   * @param onLink takes charge of each new link; runs on the greeter's thread and must not block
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
    pendingHandshakes =
        new PendingHandshakes(
            acceptors, admissionPolicy, settings.get(NodeSettings.HELLO_TIMEOUT), onLink);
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
   * The JDK opens descriptors when it first closes a socket and first dates a log line, and if it
   * has none left then, it can never do either again.
   */
  private static void loadWhatNeedsDescriptors() throws IOException {
    Quietly.close(SocketChannel.open());
    Objects.requireNonNull(ZoneId.systemDefault().getRules());
  }

  /** The address as bound, with the port that was picked if 0 was asked for. */
  public InetSocketAddress address() {
    return port.address();
  }

  /** Memory for a ring: such that other processes can map it, if that can be had. May block. */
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
   * The port stays ready while descriptors are short, so trying again at once would spin. Strangers
   * go only after one pause, in which the clients among them can greet.
   */
  private void makeRoom(IOException failure) {
    nextAccept = Deadline.afterMillis(ACCEPT_PAUSE_MILLIS);
    int evicted = 0;
    while (starved && evicted < ACCEPTS_PER_TURN && pendingHandshakes.evictStranger()) {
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
   * Closes its own port and the unfinished hellos. No link is handed over once this has returned.
   */
  public void stopListening() {
    stopping = true;
    selector.wakeup();
    Quietly.join(thread, STOP_MILLIS);
  }

  /** Also frees the transports, so the links and shares must have been closed. */
  @Override
  public void close() {
    stopListening();
    acceptors.close();
  }
}

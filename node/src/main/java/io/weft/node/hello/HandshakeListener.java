package io.weft.node.hello;

import io.weft.core.settings.NodeSettings;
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
import java.security.SecureRandom;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Accepts connections on a node's port, and serves their hellos on a thread of its own. Each
 * partition is served or referred, and that may change while the port stays open. Any thread may
 * call.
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

  private final PartitionRoutes routes = new PartitionRoutes();
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private final SharedLinks sharedLinks = new SharedLinks(routes, this::fail);
  private final TransportAcceptors acceptors;
  private final PendingHandshakes pendingHandshakes;
  private final Selector selector;
  private final ListeningPort port;
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private volatile boolean stopping;
  private boolean starved;
  private Deadline nextAccept = Deadline.afterMillis(0);
  private Deadline nextWarning = Deadline.afterMillis(0);

  /**
   * Binds the port and starts to serve it, for one partition.
   *
   * @param onLink takes charge of each new link; runs on the listener's thread and must not block
   * @throws IOException with a message for users
   */
  public HandshakeListener(
      InetSocketAddress bind, Settings settings, Users users, BiConsumer<NodeLink, Caller> onLink)
      throws IOException {
    this(bind, settings, users);
    startAlone(onLink);
  }

  /** The same with a port that is bound already, which the listener closes when it stops. */
  public HandshakeListener(
      ListeningPort port,
      AdmissionPolicy admissionPolicy,
      Settings settings,
      BiConsumer<NodeLink, Caller> onLink)
      throws IOException {
    this(admissionPolicy, port, settings);
    startAlone(onLink);
  }

  /**
   * Binds the port, where clients wait until {@link #start}. The exception's message is for users.
   */
  public HandshakeListener(InetSocketAddress bind, Settings settings, Users users)
      throws IOException {
    this(
        AdmissionPolicy.of(settings, users, bind),
        ListeningPort.bind(bind, users.areRequired(), settings.get(NodeSettings.ALLOW_ANONYMOUS)),
        settings);
  }

  private HandshakeListener(AdmissionPolicy admissionPolicy, ListeningPort port, Settings settings)
      throws IOException {
    this.port = port;
    acceptors = new TransportAcceptors(settings, new SecureRandom().nextLong());
    pendingHandshakes =
        new PendingHandshakes(routes, acceptors, sharedLinks, admissionPolicy, settings);
    try {
      loadWhatNeedsDescriptors();
      selector = Selector.open();
    } catch (IOException e) {
      port.close();
      throw e;
    }
    thread = new Thread(this::run, "weft-hello-" + address().getPort());
    thread.setDaemon(true);
  }

  private void startAlone(BiConsumer<NodeLink, Caller> onLink) {
    serve(0, new Entrance(onLink), null);
    start();
  }

  /** Begins to answer. Every partition should be served or referred by now. */
  public void start() {
    thread.start();
  }

  /**
   * Admits a partition's clients from now on, and drops those that are relayed to its former
   * leader.
   *
   * @param group null on a single node; else it refers the clients once the entrance is withdrawn
   */
  public void serve(int partition, Entrance entrance, @Nullable GroupDirectory group) {
    route(new PartitionRoutes.Route(partition, entrance, group, true));
    execute(() -> pendingHandshakes.endRelays(partition));
  }

  /**
   * Refers a partition's clients to its leader from now on.
   *
   * @param forMetrics admits the clients that only ask for metrics; if null they are referred too
   */
  public void refer(int partition, GroupDirectory group, @Nullable Entrance forMetrics) {
    route(new PartitionRoutes.Route(partition, forMetrics, group, false));
  }

  private void route(PartitionRoutes.Route route) {
    Entrance entrance = route.entrance();
    if (entrance != null) {
      entrance.onWithdrawal(() -> endHellos(entrance));
    }
    routes.put(route);
  }

  /** Waits for the listener's thread, which may be handing a link to the entrance. */
  private void endHellos(Entrance entrance) {
    if (!thread.isAlive()) {
      return;
    }
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    execute(
        () -> {
          pendingHandshakes.endHellosAt(entrance);
          ended.complete(true);
        });
    // A stray interrupt must not cut the wait short.
    boolean interrupted = Thread.interrupted();
    try {
      CompletableFuture.anyOf(ended, stopped).get(STOP_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    } catch (ExecutionException | TimeoutException e) {
      LOG.log(Level.WARNING, "The thread that accepts connections does not answer", e);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void execute(Runnable task) {
    tasks.add(task);
    selector.wakeup();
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

  /** The transports of all the port's links, which last until {@link #close}. */
  public TransportAcceptors transports() {
    return acceptors;
  }

  /** Why one of the port's threads has stopped by itself, if one has. */
  public @Nullable Throwable failure() {
    return failure;
  }

  private void fail(Throwable cause) {
    failure = cause;
    LOG.log(Level.ERROR, "The node no longer serves " + address(), cause);
  }

  /** The address as bound, with the port that was picked if 0 was asked for. */
  public InetSocketAddress address() {
    return port.address();
  }

  private void run() {
    try {
      SelectionKey accepting = port.channel.register(selector, 0);
      while (!stopping) {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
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
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
    } finally {
      release();
    }
  }

  private void release() {
    try {
      pendingHandshakes.clear();
    } finally {
      port.close();
      Quietly.close(selector);
      stopped.complete(true);
    }
  }

  private void accept() {
    List<SocketChannel> spare = new ArrayList<>();
    List<SocketChannel> accepted = new ArrayList<>();
    IOException trouble = null;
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
      trouble = e;
    }
    spare.forEach(Quietly::close);
    accepted.forEach(socket -> pendingHandshakes.admit(socket, selector));
    if (trouble != null) {
      makeRoom(trouble);
    }
  }

  /**
   * Pauses accepting after a failure, since the port stays ready while file descriptors are short
   * and retrying at once would spin. Silent connections are evicted only from the second failure in
   * a row, so that the real clients among them have one pause in which to speak.
   */
  private void makeRoom(IOException trouble) {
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
              .formatted(address(), trouble.getMessage()));
    }
  }

  /** Closes the unfinished hellos, and the port. No link is handed over once this has returned. */
  public void stopListening() {
    stopping = true;
    selector.wakeup();
    Quietly.join(thread, STOP_MILLIS);
  }

  /** Stops listening, and frees the transports, so their ring shares must have been closed. */
  @Override
  public void close() {
    stopListening();
    if (thread.getState() == Thread.State.NEW) {
      release();
    }
    sharedLinks.close();
    acceptors.close();
  }
}

package io.weft.node;

import io.weft.core.settings.MonitorSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.Services;
import io.weft.core.wait.Quietly;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.audit.AuditLog;
import io.weft.node.broker.Broker;
import io.weft.node.hello.HandshakeListener;
import io.weft.node.monitor.Monitor;
import io.weft.node.monitor.SnapshotSource;
import io.weft.node.partition.LocalPartitions;
import io.weft.node.partition.Partitions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A running node: a thread for each of its partitions, and the port, users and monitor that they
 * share. If one partition stops, all do. Any thread may call.
 */
public final class Node implements RunningNode {
  private final List<PartitionThread> threads = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable Monitor> monitor = new AtomicReference<>();
  private final AtomicInteger stopped = new AtomicInteger();
  private final Settings settings;
  private final AuditLog audit;
  private volatile @Nullable HandshakeListener handshakeListener;
  private volatile Users users = Users.NONE;

  /** Ties one partition's thread to the others. */
  private final class Sibling implements PartitionThread.Owner {
    private final @Nullable LocalPartitions calls;

    Sibling(@Nullable LocalPartitions calls) {
      this.calls = calls;
    }

    @Override
    public void onTick() throws IOException {
      HandshakeListener port = handshakeListener;
      Throwable trouble = port == null ? null : port.failure();
      if (trouble != null) {
        throw new IOException("its port has failed: " + Printable.reason(trouble), trouble);
      }
      if (calls != null) {
        calls.tick();
      }
    }

    @Override
    public void onStopping() {
      requestStop();
      stopListening();
    }

    @Override
    public void onStopped() {
      if (stopped.incrementAndGet() == threads.size()) {
        Quietly.close(handshakeListener);
      }
    }

    @Override
    public void onLastTurns() {
      if (calls != null) {
        calls.failUnanswered();
      }
    }
  }

  /**
   * Runs brokers, which may have run before. Their journals are closed when the node stops, or
   * cannot start.
   */
  Node(NodeBrokers brokers) throws IOException {
    settings = brokers.settings();
    audit = brokers.audit();
    Services.cleanUp(settings);
    try {
      for (NodeBrokers.Partition each : brokers.partitions()) {
        threads.add(newThread(threads.size(), each));
      }
    } catch (IOException e) {
      brokers.closeFrom(threads.size() + 1);
      threads.forEach(PartitionThread::start);
      close();
      throw e;
    }
    threads.forEach(PartitionThread::start);
  }

  private PartitionThread newThread(int number, NodeBrokers.Partition partition)
      throws IOException {
    Broker broker = partition.broker();
    LocalPartitions calls = partition.calls();
    PartitionThread thread =
        new PartitionThread(
            number, partition.settings(), broker, partition.host(), new Sibling(calls));
    if (calls != null) {
      calls.attach(thread::atNextTurn, broker::onPartitionCall);
    }
    return thread;
  }

  /** Starts a node that serves clients at an address. The exception's message is for users. */
  public static Node start(Settings settings, InetSocketAddress address) throws IOException {
    Node node = new Node(new NodeBrokers(settings));
    try {
      node.listen(address);
      node.show(address.getHostString() + ":" + node.address().getPort());
    } catch (IOException | RuntimeException e) {
      node.close();
      throw e;
    }
    return node;
  }

  /**
   * Throws what {@link #start} would about the partitions of the settings and their data folder,
   * and changes nothing.
   */
  public static void checkPartitions(Settings settings) throws IOException {
    NodeBrokers.countFor(settings);
  }

  /** Starts the JMX bean and the HTTP endpoint, as far as the settings ask for them. */
  void show(String name) throws IOException {
    if (MonitorSettings.wantsHttp(settings)) {
      loadUsers();
    }
    PartitionThread first = threads.get(Partitions.FIRST);
    monitor.set(
        new Monitor(name, settings, users, new SnapshotSource(first::atNextTurn, first::gather)));
  }

  private void loadUsers() throws IOException {
    if (!users.areRequired()) {
      Users loaded = Users.of(settings, audit);
      users = loaded;
      threads.forEach(each -> each.use(loaded));
    }
  }

  void listen(InetSocketAddress address) throws IOException {
    loadUsers();
    HandshakeListener listening = new HandshakeListener(address, settings, users);
    for (int partition = 0; partition < threads.size(); partition++) {
      listening.serve(partition, threads.get(partition).openEntrance(listening.transports()), null);
    }
    listening.start();
    handshakeListener = listening;
  }

  @Override
  public InetSocketAddress address() {
    return Objects.requireNonNull(handshakeListener, "This node does not listen").address();
  }

  int partitions() {
    return threads.size();
  }

  void admitInProcess(int partition, NodeLink link) {
    threads.get(partition).admit(link, Caller.inProcessOf(settings));
  }

  @Override
  public @Nullable Throwable awaitStop() throws InterruptedException {
    for (PartitionThread each : threads) {
      each.join();
    }
    return failure();
  }

  @Nullable Throwable failure() {
    return threads.stream()
        .map(PartitionThread::failure)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private void requestStop() {
    String reason = failure() == null ? "The node is shutting down" : "The node has failed";
    threads.forEach(each -> each.requestStop(reason));
  }

  private void stopListening() {
    Quietly.close(monitor.getAndSet(null));
    HandshakeListener port = handshakeListener;
    if (port != null) {
      port.stopListening();
    }
  }

  @Override
  public void close() {
    requestStop();
    threads.forEach(PartitionThread::close);
    // A node that failed at once may have stopped before its port or its monitor was opened.
    stopListening();
    Quietly.close(handshakeListener);
  }
}

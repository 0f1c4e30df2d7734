package io.weft.rdma.feed;

import io.weft.core.metric.ProcessMetric;
import io.weft.rdma.cm.ArmedBell;
import io.weft.rdma.cm.MulticastJoins;
import io.weft.rdma.cm.ResourceScope;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * Receives the notices that reach one local address, by UD multicast or on one UDP port, and passes
 * them to the ring views that listen for them. A process shares one for each address and port. Any
 * thread may call.
 */
abstract sealed class NoticeReceiver permits FabricReceiver, SocketReceiver {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final ReentrantLock OPENING = new ReentrantLock();

  /** By local address and {@link RingDescriptor#port}. */
  private static final Map<InetSocketAddress, NoticeReceiver> OPEN = new ConcurrentHashMap<>();

  /** One ring view's registration for the notices of one series. */
  static final class SeriesListener {
    final NoticeReceiver receiver;
    final AtomicLong head = new AtomicLong();
    final NoticeTally tally = new NoticeTally();
    private final RingDescriptor ring;
    private final ArmedBell armedBell;

    private SeriesListener(NoticeReceiver receiver, RingDescriptor ring, ArmedBell armedBell) {
      this.receiver = receiver;
      this.ring = ring;
      this.armedBell = armedBell;
    }
  }

  /** Guards the listeners, and is held for no longer than one poll and one post. */
  final ReentrantLock lock = new ReentrantLock();

  private final ResourceScope scope;
  private final List<List<SeriesListener>> listenersByGroup =
      Stream.<List<SeriesListener>>generate(ArrayList::new).limit(MulticastJoins.GROUPS).toList();
  private volatile boolean ended;

  NoticeReceiver(ResourceScope scope) {
    this.scope = scope;
  }

  /** Listens for a ring's notices for as long as an owner lives. May block. */
  static SeriesListener listen(
      ResourceScope owner, InetAddress address, RingDescriptor ring, ArmedBell armedBell)
      throws IOException {
    int group = Notice.groupOf(ring.incarnation(), ring.series());
    NoticeReceiver receiver;
    try {
      receiver = retain(new InetSocketAddress(address, ring.port()));
      owner.own(receiver.scope);
      receiver.join(owner, group);
    } catch (IOException e) {
      ProcessMetric.MULTICAST_FALLBACKS.add(1);
      throw e;
    }
    SeriesListener listener = new SeriesListener(receiver, ring, armedBell);
    List<SeriesListener> listeners = receiver.listenersByGroup.get(group);
    receiver.locked(() -> listeners.add(listener));
    owner.onFree(() -> receiver.locked(() -> listeners.remove(listener)));
    return listener;
  }

  private static NoticeReceiver retain(InetSocketAddress local) throws IOException {
    OPENING.lock();
    try {
      NoticeReceiver receiver = OPEN.get(local);
      if (receiver == null || receiver.ended || !receiver.scope.tryRetain()) {
        receiver = ResourceScope.build(scope -> open(scope, local));
        OPEN.put(local, receiver);
      }
      return receiver;
    } finally {
      OPENING.unlock();
    }
  }

  private static NoticeReceiver open(ResourceScope scope, InetSocketAddress local)
      throws IOException {
    NoticeReceiver receiver =
        local.getPort() == 0
            ? new FabricReceiver(scope, local.getAddress())
            : new SocketReceiver(scope, local);
    scope.onFree(
        () -> {
          receiver.ended = true;
          OPEN.remove(local, receiver);
        });
    return receiver;
  }

  /** Joins a multicast group for as long as an owner lives. May block. */
  void join(ResourceScope owner, int group) throws IOException {}

  /**
   * Processes the notices that have arrived. Does nothing in a receiver that has its own thread.
   */
  void poll() {}

  /** Makes sure that the next notice raises the bells of its listeners. */
  void arm() {}

  final boolean hasEnded() {
    return ended;
  }

  final void fail(IOException cause) {
    LOG.log(ended ? Level.DEBUG : Level.WARNING, "Notices can no longer be heard: {0}", cause);
    ended = true;
  }

  private void locked(Runnable change) {
    lock.lock();
    try {
      change.run();
    } finally {
      lock.unlock();
    }
  }

  /** Called under the lock. */
  final boolean hasSleeper() {
    for (int group = 0; group < listenersByGroup.size(); group++) {
      List<SeriesListener> listeners = listenersByGroup.get(group);
      for (int i = 0; i < listeners.size(); i++) {
        if (listeners.get(i).armedBell.isArmed()) {
          return true;
        }
      }
    }
    return false;
  }

  /** Called under the lock. */
  final void hear(ByteBuffer bytes, int notice) {
    long incarnation = bytes.getLong(notice + Notice.INCARNATION);
    long series = bytes.getLong(notice + Notice.SERIES);
    long head = bytes.getLong(notice + Notice.HEAD);
    List<SeriesListener> listeners = listenersByGroup.get(Notice.groupOf(incarnation, series));
    for (int i = 0; i < listeners.size(); i++) {
      SeriesListener listener = listeners.get(i);
      if (listener.ring.series() == series && listener.ring.incarnation() == incarnation) {
        listener.tally.count(bytes.getLong(notice + Notice.NUMBER));
        if (head > listener.head.get()) {
          listener.head.set(head);
          listener.armedBell.raise();
        }
      }
    }
  }
}

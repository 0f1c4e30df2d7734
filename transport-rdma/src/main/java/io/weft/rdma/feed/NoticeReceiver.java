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
 * Where a process hears the notices that reach one of its addresses in one way, and passes them to
 * the views that they are for. Any thread may call.
 */
abstract sealed class NoticeReceiver permits FabricReceiver, SocketReceiver {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final ReentrantLock OPENING = new ReentrantLock();

  /** By local address and {@link RingDescriptor#port}. */
  private static final Map<InetSocketAddress, NoticeReceiver> OPEN = new ConcurrentHashMap<>();

  /** One view's interest in one series. */
  static final class Ear {
    final NoticeReceiver receiver;
    final AtomicLong head = new AtomicLong();
    final NoticeTally tally = new NoticeTally();
    private final RingDescriptor ring;
    private final ArmedBell alarm;

    private Ear(NoticeReceiver receiver, RingDescriptor ring, ArmedBell alarm) {
      this.receiver = receiver;
      this.ring = ring;
      this.alarm = alarm;
    }
  }

  /** Guards the ears, and is held for no more than a poll and a post. */
  final ReentrantLock lock = new ReentrantLock();

  private final ResourceScope scope;
  private final List<List<Ear>> earsByGroup =
      Stream.<List<Ear>>generate(ArrayList::new).limit(MulticastJoins.GROUPS).toList();
  private volatile boolean ended;

  NoticeReceiver(ResourceScope scope) {
    this.scope = scope;
  }

  /** Listens for a ring's notices for as long as an owner lives. May block. */
  static Ear listen(ResourceScope owner, InetAddress address, RingDescriptor ring, ArmedBell alarm)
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
    Ear ear = new Ear(receiver, ring, alarm);
    List<Ear> ears = receiver.earsByGroup.get(group);
    receiver.locked(() -> ears.add(ear));
    owner.onFree(() -> receiver.locked(() -> ears.remove(ear)));
    return ear;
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

  /** Has a group's notices arrive for as long as an owner lives. May block. */
  void join(ResourceScope owner, int group) throws IOException {}

  /** Takes in what has arrived, where that is the links' job. */
  void poll() {}

  /** Makes sure that the next notice raises the alarms of those who listen for it. */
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
    for (int group = 0; group < earsByGroup.size(); group++) {
      List<Ear> ears = earsByGroup.get(group);
      for (int i = 0; i < ears.size(); i++) {
        if (ears.get(i).alarm.isArmed()) {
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
    List<Ear> ears = earsByGroup.get(Notice.groupOf(incarnation, series));
    for (int i = 0; i < ears.size(); i++) {
      Ear ear = ears.get(i);
      if (ear.ring.series() == series && ear.ring.incarnation() == incarnation) {
        ear.tally.count(bytes.getLong(notice + Notice.NUMBER));
        if (head > ear.head.get()) {
          ear.head.set(head);
          ear.alarm.raise();
        }
      }
    }
  }
}

package io.weft.rdma.feed;

import io.weft.rdma.cm.Alarm;
import io.weft.rdma.cm.Domain;
import io.weft.rdma.cm.Memberships;
import io.weft.rdma.cm.Scope;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * The one UD queue pair on which a process hears the notices that reach one of its addresses.
 *
 * <p>Links that are awake drain it themselves, so a notice costs no hand-off. While any sleeps, the
 * completion thread does. The lock is held for no more than a poll and a post.
 */
final class NoticeReceiver {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final ReentrantLock OPENING = new ReentrantLock();
  private static final Map<InetAddress, NoticeReceiver> OPEN = new ConcurrentHashMap<>();

  private static final int SLOTS = 256;
  private static final int REPOST_EVERY = 32;
  private static final int ROUTING_HEADER = 40;
  private static final int STRIDE = ROUTING_HEADER + Notice.SIZE;

  /**
   * A datagram that does not fit would break the queue pair, so each slot can take the largest. The
   * slots overlap: a stranger's datagram can garble some hints, which a forged notice can do too.
   */
  private static final int SLOT_LENGTH = ROUTING_HEADER + 4096;

  /** One view's interest in one ring. */
  static final class Ear {
    final NoticeReceiver receiver;
    final AtomicLong head = new AtomicLong();
    private final RingDescriptor ring;
    private final Alarm alarm;

    private Ear(NoticeReceiver receiver, RingDescriptor ring, Alarm alarm) {
      this.receiver = receiver;
      this.ring = ring;
      this.alarm = alarm;
    }
  }

  private final Scope scope;
  private final ByteBuffer slots;
  private final CompletionQueue completions;
  private final ReceiveRequests requests;
  private final Memberships memberships;
  private final ReentrantLock lock = new ReentrantLock();
  private final List<List<Ear>> earsByGroup =
      Stream.<List<Ear>>generate(ArrayList::new).limit(Memberships.GROUPS).toList();
  private int taken;
  private volatile boolean ended;

  private NoticeReceiver(Scope scope, InetAddress address) throws IOException {
    this.scope = scope;
    CmId id = scope.newDatagramId(address);
    Domain domain = scope.own(Domain.on(id));
    MemoryRegion memory = domain.allocate(scope, SLOTS * STRIDE + SLOT_LENGTH);
    Domain.Queues queues = domain.newQueues(scope, id, 1, SLOTS, this::onEvent);
    slots = memory.buffer();
    completions = queues.completions();
    requests = new ReceiveRequests(queues.pair(), memory, SLOTS, STRIDE, SLOT_LENGTH);
    memberships = new Memberships(scope, id);
    scope.onFree(
        () -> {
          ended = true;
          OPEN.remove(address, this);
        });
  }

  /** Listens for a ring's notices for as long as an owner lives. May block. */
  static Ear listen(Scope owner, InetAddress address, RingDescriptor ring, Alarm alarm)
      throws IOException {
    NoticeReceiver receiver = retain(address);
    owner.own(receiver.scope);
    int group = Notice.groupOf(ring.incarnation(), ring.ring());
    receiver.memberships.join(group, false);
    Ear ear = new Ear(receiver, ring, alarm);
    List<Ear> ears = receiver.earsByGroup.get(group);
    receiver.locked(() -> ears.add(ear));
    owner.onFree(
        () -> {
          receiver.locked(() -> ears.remove(ear));
          receiver.memberships.leave(group);
        });
    return ear;
  }

  private static NoticeReceiver retain(InetAddress address) throws IOException {
    OPENING.lock();
    try {
      NoticeReceiver receiver = OPEN.get(address);
      if (receiver == null || receiver.ended || !receiver.scope.tryRetain()) {
        receiver = Scope.build(scope -> new NoticeReceiver(scope, address));
        OPEN.put(address, receiver);
      }
      return receiver;
    } finally {
      OPENING.unlock();
    }
  }

  private void locked(Runnable change) {
    lock.lock();
    try {
      change.run();
    } finally {
      lock.unlock();
    }
  }

  boolean hasEnded() {
    return ended;
  }

  /** Takes in what has arrived, unless another thread is doing so. */
  void poll() {
    if (lock.tryLock()) {
      try {
        drain(false);
      } finally {
        lock.unlock();
      }
    }
  }

  /** Makes sure that the next notice raises the alarms of those who listen for it. */
  void arm() {
    lock.lock();
    try {
      drain(true);
    } finally {
      lock.unlock();
    }
  }

  private void onEvent() {
    lock.lock();
    try {
      drain(false);
      if (hasSleeper()) {
        drain(true);
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean hasSleeper() {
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

  private void drain(boolean armFirst) {
    try {
      if (!ended) {
        if (armFirst) {
          completions.arm();
        }
        takeNotices();
      }
    } catch (IOException e) {
      LOG.log(ended ? Level.DEBUG : Level.WARNING, "Notices can no longer be heard: {0}", e);
      ended = true;
    }
  }

  private void takeNotices() throws IOException {
    int count = completions.poll();
    for (int i = 0; i < count; i++) {
      completions.check(i);
      if (completions.length(i) == STRIDE) {
        hear(completions.id(i) * STRIDE + ROUTING_HEADER);
      }
      requests.add(completions.id(i));
    }
    taken += count;
    if (taken >= REPOST_EVERY) {
      taken = 0;
      requests.post();
    }
  }

  private void hear(int notice) {
    long incarnation = slots.getLong(notice + Notice.INCARNATION);
    long ring = slots.getLong(notice + Notice.RING);
    long head = slots.getLong(notice + Notice.HEAD);
    List<Ear> ears = earsByGroup.get(Notice.groupOf(incarnation, ring));
    for (int i = 0; i < ears.size(); i++) {
      Ear ear = ears.get(i);
      if (ear.ring.ring() == ring
          && ear.ring.incarnation() == incarnation
          && head > ear.head.get()) {
        ear.head.set(head);
        ear.alarm.raise();
      }
    }
  }
}

package io.weft.rdma.feed;

import io.weft.core.transport.Announcer;
import io.weft.rdma.cm.Domain;
import io.weft.rdma.cm.Memberships;
import io.weft.rdma.cm.Scope;
import io.weft.rdma.verbs.CmEvent;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.GroupAddress;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.SendRequests;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/**
 * One UD queue pair that multicasts the notices of a node's rings.
 *
 * <p>When its send queue is full, each ring keeps only its newest head, and the completion thread
 * sends that as soon as there is room. That thread holds the lock for no more than a poll and a
 * post.
 */
final class NoticeSender {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final int DEPTH = 128;
  private static final int SIGNAL_EVERY = DEPTH / 2;

  private final Scope scope;
  private final Domain domain;
  private final long incarnation;
  private final MemoryRegion memory;
  private final CompletionQueue completions;
  private final SendRequests requests;
  private final Memberships memberships;
  private final Map<Integer, GroupAddress> groups = new ConcurrentHashMap<>();
  private final ReentrantLock lock = new ReentrantLock();
  private final ArrayDeque<RingAnnouncer> waiting = new ArrayDeque<>();
  private int next;
  private int room = DEPTH;
  private boolean ended;

  NoticeSender(Scope scope, Domain domain, long incarnation) throws IOException {
    this.scope = scope;
    this.domain = domain;
    this.incarnation = incarnation;
    memory = domain.allocate(scope, DEPTH * Notice.SIZE);
    scope.onFree(() -> groups.values().forEach(GroupAddress::close));
    Domain.Queues queues =
        domain.newQueues(scope, scope.newDatagramId(domain.address()), DEPTH, 1, this::onRoom);
    completions = queues.completions();
    requests = new SendRequests(queues.pair(), DEPTH, 0);
    // Joining by an id without a queue pair means that even a full member receives nothing.
    memberships = new Memberships(scope, scope.newDatagramId(domain.address()));
    scope.onFree(this::end);
  }

  Scope scope() {
    return scope;
  }

  /** May block, to join the ring's group. One thread at a time may call. */
  Announcer announcerOf(long ring) throws IOException {
    int group = Notice.groupOf(incarnation, ring);
    GroupAddress address = groups.get(group);
    if (address == null) {
      address = domain.addressOf(join(group));
      groups.put(group, address);
    }
    return new RingAnnouncer(ring, address);
  }

  private CmEvent join(int group) throws IOException {
    try {
      return memberships.join(group, true);
    } catch (IOException refused) {
      return memberships.join(group, false);
    }
  }

  private void onRoom() {
    lock.lock();
    try {
      flush();
    } finally {
      lock.unlock();
    }
  }

  private void flush() {
    try {
      if (!ended && !sendWaiting()) {
        completions.arm();
        sendWaiting();
      }
    } catch (IOException e) {
      ended = true;
      LOG.log(
          Level.WARNING,
          "Notices can no longer be multicast on {0}, so its subscribers will lag: {1}",
          domain.device().name(),
          e.getMessage());
    }
  }

  /** Returns whether all have been sent. */
  private boolean sendWaiting() throws IOException {
    if (room < waiting.size()) {
      for (int i = completions.poll() - 1; i >= 0; i--) {
        completions.check(i);
        room += SIGNAL_EVERY;
      }
    }
    for (; room > 0 && !waiting.isEmpty(); room--) {
      RingAnnouncer ring = waiting.remove();
      ring.queued = false;
      int at = next * Notice.SIZE;
      memory
          .buffer()
          .putLong(at + Notice.INCARNATION, incarnation)
          .putLong(at + Notice.RING, ring.id)
          .putLong(at + Notice.HEAD, ring.head);
      requests.setDestination(next, ring.group);
      requests.addSend(next, memory, at, Notice.SIZE, (next + 1) % SIGNAL_EVERY == 0);
      next = (next + 1) % DEPTH;
    }
    requests.post();
    return waiting.isEmpty();
  }

  private void end() {
    lock.lock();
    try {
      ended = true;
    } finally {
      lock.unlock();
    }
  }

  private final class RingAnnouncer implements Announcer {
    final long id;
    final GroupAddress group;
    long head;
    boolean queued;

    RingAnnouncer(long id, GroupAddress group) {
      this.id = id;
      this.group = group;
    }

    @Override
    public void announce(long newHead) {
      lock.lock();
      try {
        head = newHead;
        if (!queued && !ended) {
          queued = true;
          waiting.add(this);
          flush();
        }
      } finally {
        lock.unlock();
      }
    }

    @Override
    public boolean isLossy() {
      return true;
    }
  }
}

package io.weft.rdma.feed;

import io.weft.rdma.cm.MulticastJoins;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/**
 * Receives notices on one UD queue pair. Links that are awake poll it themselves, so a notice needs
 * no hand-off between threads. While any link sleeps, the completion thread polls it.
 */
final class FabricReceiver extends NoticeReceiver {
  private static final int SLOTS = 256;
  private static final int REPOST_EVERY = 32;
  private static final int ROUTING_HEADER = 40;
  private static final int STRIDE = ROUTING_HEADER + Notice.SIZE;

  /**
   * The length of each posted receive. A datagram that does not fit would break the queue pair, so
   * each slot can take the largest. The slots overlap, so a large foreign datagram can corrupt
   * other notices. That is tolerable: notices are only hints, and can be forged anyway.
   */
  private static final int SLOT_LENGTH = ROUTING_HEADER + 4096;

  private final ByteBuffer slots;
  private final CompletionQueue completions;
  private final ReceiveRequests requests;
  private final MulticastJoins joins;
  private int taken;

  FabricReceiver(ResourceScope scope, InetAddress address) throws IOException {
    super(scope);
    CmId id = scope.newDatagramId(address);
    SharedDomain domain = scope.own(SharedDomain.on(id));
    MemoryRegion memory = domain.allocate(scope, SLOTS * STRIDE + SLOT_LENGTH);
    SharedDomain.Queues queues = domain.newQueues(scope, id, 1, SLOTS, this::onEvent);
    slots = memory.buffer();
    completions = queues.completions();
    requests = new ReceiveRequests(queues.pair(), memory, SLOTS, STRIDE, SLOT_LENGTH);
    joins = new MulticastJoins(scope, id);
  }

  @Override
  void join(ResourceScope owner, int group) throws IOException {
    joins.join(group, false);
    owner.onFree(() -> joins.leave(group));
  }

  @Override
  void poll() {
    if (lock.tryLock()) {
      try {
        drain(false);
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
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

  private void drain(boolean armFirst) {
    try {
      if (!hasEnded()) {
        if (armFirst) {
          completions.arm();
        }
        takeNotices();
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void takeNotices() throws IOException {
    int count = completions.poll();
    for (int i = 0; i < count; i++) {
      completions.check(i);
      if (completions.length(i) == STRIDE) {
        hear(slots, completions.id(i) * STRIDE + ROUTING_HEADER);
      }
      requests.add(completions.id(i));
    }
    taken += count;
    if (taken >= REPOST_EVERY) {
      taken = 0;
      requests.post();
    }
  }
}

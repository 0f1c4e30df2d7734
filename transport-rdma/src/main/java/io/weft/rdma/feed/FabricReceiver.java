package io.weft.rdma.feed;

import io.weft.core.wait.EventSource;
import io.weft.rdma.cm.ArmedBell;
import io.weft.rdma.cm.CompletionWatch;
import io.weft.rdma.cm.MulticastJoins;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.cm.SharedDomain;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.MemoryRegion;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.QueuePair;
import io.weft.rdma.verbs.ReceiveRequests;
import java.io.IOException;
import java.net.InetAddress;
import java.util.function.BooleanSupplier;

/**
 * Receives notices on one UD queue pair. The threads that wait for them poll it, and sleep on it,
 * themselves.
 */
final class FabricReceiver extends NoticeReceiver implements EventSource {
  private static final int SLOTS = 256;
  private static final int ROUTING_HEADER = 40;
  private static final int STRIDE = ROUTING_HEADER + Notice.LARGEST;

  /**
   * The length of each posted receive. A datagram that does not fit would break the queue pair, so
   * each slot can take the largest. The slots overlap, so a large foreign datagram can corrupt
   * other notices. That is tolerable: notices are only hints, and can be forged anyway.
   */
  private static final int SLOT_LENGTH = ROUTING_HEADER + 4096;

  private final MemoryRegion slots;
  private final CompletionWatch watch;
  private final CompletionQueue completions;
  private final ReceiveRequests requests;
  private final MulticastJoins joins;
  private final int repostEvery;
  private int taken;

  FabricReceiver(ResourceScope scope, InetAddress address) throws IOException {
    super(scope);
    CmId id = scope.newDatagramId(address);
    if (id.isIwarp()) {
      throw new IOException("iWARP has no multicast");
    }
    SharedDomain domain = scope.own(SharedDomain.on(id));
    slots = domain.allocate(scope, SLOTS * STRIDE + SLOT_LENGTH, Need.OPTIONAL);
    watch = new CompletionWatch(scope, domain.device(), this);
    completions = domain.newCompletions(scope, watch.channel(), SLOTS, () -> {});
    QueuePair pair =
        domain.newPair(scope, id, completions, 1, completions.entries(), Need.OPTIONAL);
    requests = new ReceiveRequests(pair, pair.receiveDepth(), 0);
    repostEvery = pair.receiveDepth() / 8;
    for (int slot = 0; slot < pair.receiveDepth(); slot++) {
      repost(slot);
    }
    requests.post();
    joins =
        new MulticastJoins(
            scope, id, () -> fail(new IOException("their address has left its RDMA device")));
  }

  @Override
  BooleanSupplier join(ResourceScope owner, int group, ArmedBell armedBell) throws IOException {
    MulticastJoins.Membership membership = joins.join(group, false);
    owner.onFree(() -> joins.leave(group));
    armedBell.sleepOn(watch, owner);
    return membership::isJoined;
  }

  @Override
  public void poll() {
    if (lock.tryLock()) {
      try {
        drain(false);
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  public void arm() {
    lock.lock();
    try {
      drain(true);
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

  /** One poll takes all, since the queue is no larger than a batch. */
  private void takeNotices() throws IOException {
    int count = completions.poll();
    for (int i = 0; i < count; i++) {
      CompletionQueue.check(completions.status(i));
      int slot = (int) completions.id(i);
      hear(slots.buffer(), slot * STRIDE + ROUTING_HEADER, completions.length(i) - ROUTING_HEADER);
      repost(slot);
    }
    taken += count;
    if (count > 0 && taken >= repostEvery) {
      taken = 0;
      requests.post();
    }
  }

  private void repost(int slot) {
    requests.add(slot, slots, slot * STRIDE, SLOT_LENGTH);
  }
}

package io.weft.rdma.feed;

import io.weft.core.settings.GroupRange;
import io.weft.rdma.cm.ArmedBell;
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
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Receives the notices that reach one local address, by UD multicast or on one UDP group and port,
 * and passes them to the ring views that listen for them. A process shares one for each. Any thread
 * may call.
 */
abstract sealed class NoticeReceiver permits FabricReceiver, SocketReceiver {
  private static final Logger LOG = System.getLogger("io.weft.rdma");
  private static final ReentrantLock OPENING = new ReentrantLock();
  private static final Map<Place, NoticeReceiver> OPEN = new ConcurrentHashMap<>();
  private static final int BUCKETS = 64;

  /** Where notices arrive. The fabric's have no UDP group. */
  private record Place(InetAddress local, @Nullable InetSocketAddress udpGroup) {}

  /** Guards the listeners, and is held for no longer than one poll and one post. */
  final ReentrantLock lock = new ReentrantLock();

  private final ResourceScope scope;

  /** By the low bits of their series. */
  private final List<List<SeriesListener>> listeners =
      Stream.<List<SeriesListener>>generate(ArrayList::new).limit(BUCKETS).toList();

  private volatile boolean ended;

  NoticeReceiver(ResourceScope scope) {
    this.scope = scope;
  }

  /**
   * Returns the receiver of a ring's notices, and keeps it for as long as an owner lives. May
   * block.
   */
  static NoticeReceiver retain(ResourceScope owner, InetAddress local, RingDescriptor ring)
      throws IOException {
    Place place =
        new Place(
            local,
            ring.port() == 0
                ? null
                : new InetSocketAddress(GroupRange.addressOf(ring.group()), ring.port()));
    OPENING.lock();
    try {
      NoticeReceiver receiver = OPEN.get(place);
      if (receiver == null || receiver.ended || !receiver.scope.tryRetain()) {
        receiver = ResourceScope.build(scope -> open(scope, place));
        OPEN.put(place, receiver);
      }
      owner.own(receiver.scope);
      return receiver;
    } finally {
      OPENING.unlock();
    }
  }

  private static NoticeReceiver open(ResourceScope scope, Place place) throws IOException {
    NoticeReceiver receiver =
        place.udpGroup == null
            ? new FabricReceiver(scope, place.local)
            : new SocketReceiver(scope, place.local, place.udpGroup);
    scope.onFree(
        () -> {
          receiver.ended = true;
          OPEN.remove(place, receiver);
        });
    return receiver;
  }

  /**
   * Listens for a ring's notices for as long as an owner lives that has retained this. May block.
   */
  final SeriesListener listen(ResourceScope owner, RingDescriptor ring, ArmedBell armedBell)
      throws IOException {
    BooleanSupplier isMember = join(owner, ring.group(), armedBell);
    SeriesListener listener =
        new SeriesListener(ring, armedBell, () -> !ended && isMember.getAsBoolean());
    List<SeriesListener> bucket = bucketOf(ring.series());
    locked(() -> bucket.add(listener));
    owner.onFree(() -> locked(() -> bucket.remove(listener)));
    return listener;
  }

  private List<SeriesListener> bucketOf(long series) {
    return listeners.get((int) series & (BUCKETS - 1));
  }

  /**
   * Joins a multicast group for as long as an owner lives, and sees to it that a notice can wake
   * the bell's sleeper. May block.
   *
   * @return whether it is a member at the moment
   */
  BooleanSupplier join(ResourceScope owner, int group, ArmedBell armedBell) throws IOException {
    return () -> true;
  }

  /**
   * Processes the notices that have arrived. Does nothing in a receiver that has its own thread.
   */
  public void poll() {}

  final boolean hasEnded() {
    return ended;
  }

  final void fail(IOException cause) {
    LOG.log(
        ended ? Level.DEBUG : Level.WARNING,
        "Notices can no longer be heard: {0}",
        cause.getMessage());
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

  /** Takes in a datagram, which may be anyone's. Called under the lock. */
  final void hear(ByteBuffer bytes, int notice, int length) {
    if (length >= Notice.SIZE && length <= Notice.LARGEST) {
      List<SeriesListener> bucket = bucketOf(bytes.getLong(notice + Notice.SERIES));
      for (int i = 0; i < bucket.size(); i++) {
        bucket.get(i).hear(bytes, notice, length);
      }
    }
  }
}

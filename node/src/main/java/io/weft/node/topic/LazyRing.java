package io.weft.node.topic;

import io.weft.core.ring.Region;
import io.weft.core.ring.Ring;
import io.weft.core.ring.RingBytes;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.node.memory.MemoryUse;
import io.weft.node.turn.Host;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A log's {@link Ring}, which takes memory only as it is needed, so that an idle topic costs
 * little. Its first bytes are in the heap, then it is private to the process, and it is mapped only
 * once a subscriber can read it by itself. For the node's thread.
 */
final class LazyRing implements RingBytes {
  /**
   * The first this many bytes of a log stay in the heap. A ring of this size need never leave it.
   */
  static final int IN_HEAP = 4096;

  private static final byte[] NOTHING = {};

  private final List<Consumer<@Nullable Ring>> awaitingShared = new ArrayList<>(0);
  private final TopicLogs logs;
  private final long id;
  private final int capacity;
  private byte[] first = NOTHING;
  private @Nullable Ring ring;
  private int mostInHeap = IN_HEAP;
  private boolean isShared;
  private boolean closed;
  private long head;

  LazyRing(TopicLogs logs, long id, int capacity) {
    this.logs = logs;
    this.id = id;
    this.capacity = capacity;
  }

  long id() {
    return id;
  }

  @Override
  public int capacity() {
    return capacity;
  }

  /** The last position that was published. */
  long head() {
    return head;
  }

  @Override
  public void publish(long position) {
    head = position;
    if (ring != null) {
      ring.publish(position);
    }
  }

  /** Writes bytes that do not pass the ring's end. */
  @Override
  public void write(long position, byte[] source, int offset, int length) {
    int end = ((int) position & (capacity - 1)) + length;
    if (ring == null && end > mostInHeap) {
      leaveHeap();
    }
    if (ring != null) {
      ring.write(position, source, offset, length);
      return;
    }
    if (end > first.length) {
      setFirst(Arrays.copyOf(first, (int) Math.min(mostInHeap, 2L * end)));
    }
    System.arraycopy(source, offset, first, end - length, length);
  }

  private void leaveHeap() {
    try {
      moveTo(Region.allocate(Ring.DATA_OFFSET + capacity));
    } catch (OutOfMemoryError e) {
      // Something else in the process has taken the direct memory.
      mostInHeap = capacity;
    }
  }

  @Override
  public void read(long position, byte[] target, int offset, int length) {
    if (ring != null) {
      ring.read(position, target, offset, length);
      return;
    }
    int index = (int) position & (capacity - 1);
    int beforeEnd = Math.min(length, capacity - index);
    System.arraycopy(
        first, index, target, offset, Math.min(beforeEnd, Math.max(0, first.length - index)));
    System.arraycopy(first, 0, target, offset + beforeEnd, length - beforeEnd);
  }

  private void setFirst(byte[] bytes) {

    logs.account.charge(MemoryUse.INDEX, (long) bytes.length - first.length);
    first = bytes;
  }

  private void moveTo(Region region) {
    Ring next = new Ring(id, region);
    if (ring == null) {
      next.write(0, first, 0, first.length);
      setFirst(NOTHING);
    } else {
      region.buffer().put(0, ring.region().buffer(), 0, Ring.DATA_OFFSET + capacity);
      ring.region().release();
    }
    next.publish(head);
    ring = next;
  }

  /** Hands over a ring that subscribers can read, now or once it is made; null if there is none. */
  void share(Consumer<@Nullable Ring> then) {
    if (isShared) {
      then.accept(ring);
    } else if (!awaitingShared.isEmpty()) {
      awaitingShared.add(then);
    } else if (capacity > IN_HEAP || logs.isRingSize(capacity)) {
      map(then);
    } else {
      then.accept(null);
    }
  }

  private void map(Consumer<@Nullable Ring> then) {
    if (!logs.tryAddSharedRing()) {
      then.accept(null);
      return;
    }
    awaitingShared.add(then);
    Host host = logs.scheduler.host();
    host.offload(
        Host.Line.RINGS,
        () -> host.allocate(Ring.DATA_OFFSET + capacity),
        this::onMapped,
        failure -> {
          LogOnce.inform(
              System.getLogger("io.weft.node"),
              "Pushing a topic over the link, since its ring cannot be made: "
                  + Printable.reason(failure));
          logs.removeSharedRing();
          answer(null);
        });
  }

  private void onMapped(Region region) {
    if (closed) {
      dispose(region);
      answer(null);
    } else {
      isShared = true;
      moveTo(region);
      answer(ring);
    }
  }

  private void answer(@Nullable Ring shared) {
    List<Consumer<@Nullable Ring>> all = List.copyOf(awaitingShared);
    awaitingShared.clear();
    all.forEach(each -> each.accept(shared));
  }

  private void dispose(Region shared) {
    logs.removeSharedRing();
    logs.scheduler.host().dispose(Host.Line.RINGS, shared::release);
  }

  void close() {
    closed = true;
    setFirst(NOTHING);
    if (ring != null && isShared) {
      dispose(ring.region());
    }
  }
}

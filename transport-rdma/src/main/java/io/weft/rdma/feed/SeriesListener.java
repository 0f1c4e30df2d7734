package io.weft.rdma.feed;

import io.weft.core.transport.SealedRecords;
import io.weft.rdma.cm.ArmedBell;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * What one ring view has heard of its ring's notices. Its receiver adds to it under its lock, and
 * the view's thread reads it.
 */
final class SeriesListener {
  /** A subscriber that is more notices behind than this does better to read the ring. */
  private static final int MOST_SEALED = 8;

  final AtomicLong head = new AtomicLong();
  final NoticeTally tally = new NoticeTally();
  final Queue<SealedRecords> sealed = new ArrayBlockingQueue<>(MOST_SEALED);

  private final RingDescriptor ring;
  private final ArmedBell armedBell;
  private final BooleanSupplier canHear;

  SeriesListener(RingDescriptor ring, ArmedBell armedBell, BooleanSupplier canHear) {
    this.ring = ring;
    this.armedBell = armedBell;
    this.canHear = canHear;
  }

  /** False once its receiver has failed, and while its group is being joined again. */
  boolean canHear() {
    return canHear.getAsBoolean();
  }

  /** Takes in a notice, unless it is of another series. */
  void hear(ByteBuffer bytes, int notice, int length) {
    if (bytes.getLong(notice + Notice.SERIES) != ring.series()
        || bytes.getLong(notice + Notice.INCARNATION) != ring.incarnation()) {
      return;
    }
    tally.count(bytes.getLong(notice + Notice.NUMBER));
    long named = bytes.getLong(notice + Notice.HEAD);
    if (length > Notice.SIZE) {
      SealedRecords records = new SealedRecords(named, new byte[length - Notice.SIZE]);
      bytes.get(notice + Notice.SIZE, records.bytes());
      while (!sealed.offer(records)) {
        sealed.poll();
      }
    }
    if (named > head.get()) {
      head.set(named);
      armedBell.raise();
    }
  }
}

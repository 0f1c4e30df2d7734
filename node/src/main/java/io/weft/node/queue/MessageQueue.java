package io.weft.node.queue;

import io.weft.core.control.Redelivery;
import io.weft.core.message.Address;
import io.weft.core.message.Envelope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of a queue, or of a durable or shared subscription. For the node's thread. */
public final class MessageQueue {
  private static final int PRIORITIES = 10;

  final QueueContext context;
  final Dispatcher dispatcher;
  private final Address address;
  private final Redelivery redelivery;
  private final Heap heap;

  /** The lanes that have been used, highest priority first. */
  private final List<Lane> lanes = new ArrayList<>();

  private final @Nullable Lane[] byPriority = new Lane[PRIORITIES];
  private @Nullable LastValues lastValues;
  private long size;
  private long readyCount;
  private long bytes;
  private boolean deleted;

  /** {@code address} is where its messages were sent. */
  public MessageQueue(QueueContext context, Address address, Redelivery redelivery) {
    this.context = context;
    this.address = address;
    this.redelivery = redelivery;
    heap = context.heap();
    dispatcher = new Dispatcher(this);
  }

  /** From now on, a message replaces a waiting one with the same value of this property. */
  public void keepLastValues(String property) {
    if (lastValues == null) {
      lastValues = new LastValues(property);
    }
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public boolean hasRoom() {
    return heap.hasRoom(bytes);
  }

  /** Whether it has consumers, not counting browsers. */
  public boolean isConsumed() {
    return dispatcher.hasTakers();
  }

  public void add(Stored message) {
    if (deleted) {
      return;
    }
    Chunk chunk = lane(Envelope.priority(message.bytes, 0)).append();
    int index = chunk.filled - 1;
    chunk.messages[index] = message.retain();
    size++;
    bytes += message.footprint();
    long expiration = Envelope.expiration(message.bytes, 0);
    if (expiration != 0) {
      chunk.soonestExpiry = Math.min(chunk.soonestExpiry, expiration);
    }
    if (lastValues != null) {
      replaceOlder(lastValues, message, Slot.of(chunk, index));
    }
    long deliveryTime = Delays.deliveryTime(message.bytes);
    if (deliveryTime > context.agenda().now()) {
      restoreAt(deliveryTime, Slot.of(chunk, index));
    } else {
      markReady(chunk, index);
    }
  }

  private void replaceOlder(LastValues values, Stored message, Slot slot) {
    Object key = heap.view(message).property(values.property);
    Slot older = key == null ? null : values.put(key.toString(), slot);
    if (older != null && older.chunk().isReady(older.index())) {
      remove(older.chunk(), older.index());
    }
  }

  private Lane lane(int priority) {
    Lane lane = byPriority[priority];
    if (lane == null) {
      lane = new Lane(priority);
      byPriority[priority] = lane;
      lanes.add(lane);
      lanes.sort(Comparator.comparingInt(each -> -each.priority));
    }
    return lane;
  }

  List<Lane> lanes() {
    return lanes;
  }

  boolean hasReady() {
    return readyCount > 0;
  }

  private void markReady(Chunk chunk, int index) {
    chunk.ready |= 1L << index;
    readyCount++;
    dispatcher.wake();
  }

  /** A consumer has the message now. */
  void take(Chunk chunk, int index) {
    chunk.ready &= ~(1L << index);
    readyCount--;
  }

  void remove(Chunk chunk, int index) {
    if (chunk.isReady(index)) {
      readyCount--;
    }
    if (lastValues != null) {
      lastValues.forget(Slot.of(chunk, index));
    }
    Stored message = chunk.message(index);
    chunk.messages[index] = null;
    size--;
    bytes -= message.footprint();
    heap.release(message);
    chunk.lane.remove(chunk, index);
  }

  /** Makes a message that was taken or held back ready again, in its old place. */
  void restore(Chunk chunk, int index) {
    if (deleted || (lastValues != null && lastValues.isReplaced(Slot.of(chunk, index)))) {
      remove(chunk, index);
    } else {
      markReady(chunk, index);
      chunk.lane.revisit(chunk, index);
    }
  }

  /** Restores a message that an application may or may not have seen. */
  void doubt(Chunk chunk, int index) {
    chunk.doubted |= 1L << index;
    restore(chunk, index);
  }

  /** Counts a failed delivery, and restores the message now, later or never. */
  void fail(Chunk chunk, int index) {
    int failures = chunk.deliveryCount(index);
    chunk.setFailures(index, failures);
    long delay = redelivery.delayAfter(failures);
    if (redelivery.isSpent(failures) && !deleted) {
      context.discards().undeliverable(address, chunk.message(index));
      remove(chunk, index);
    } else if (delay > 0) {
      restoreAt(context.agenda().now() + delay, Slot.of(chunk, index));
    } else {
      restore(chunk, index);
    }
  }

  private void restoreAt(long millis, Slot slot) {
    context.agenda().at(millis, () -> restore(slot.chunk(), slot.index()));
  }

  boolean hasExpired(Stored message) {
    long expiration = Envelope.expiration(message.bytes, 0);
    return expiration != 0 && expiration <= context.agenda().now();
  }

  void expire(Chunk chunk, int index) {
    context.discards().expired(address, chunk.message(index));
    remove(chunk, index);
  }

  /** Expires messages that no consumer has come for. Called about once a second. */
  public void sweep() {
    for (Lane lane : List.copyOf(lanes)) {
      lane.trim();
      for (Chunk chunk = lane.first(); chunk != null; ) {
        Chunk next = chunk.next;
        if (chunk.soonestExpiry <= context.agenda().now()) {
          sweep(chunk);
        }
        chunk = next;
      }
    }
  }

  private void sweep(Chunk chunk) {
    chunk.soonestExpiry = Long.MAX_VALUE;
    for (long rest = chunk.live; rest != 0; rest &= rest - 1) {
      int index = Long.numberOfTrailingZeros(rest);
      Stored message = chunk.message(index);
      long expiration = Envelope.expiration(message.bytes, 0);
      if (chunk.isReady(index) && hasExpired(message)) {
        expire(chunk, index);
      } else if (expiration != 0) {
        chunk.soonestExpiry = Math.min(chunk.soonestExpiry, expiration);
      }
    }
  }

  /** Drops every message: those that wait now, and the others when they come back. */
  public void delete() {
    deleted = true;
    for (Lane lane : lanes) {
      for (Chunk chunk = lane.first(); chunk != null; ) {
        Chunk next = chunk.next;
        for (long rest = chunk.ready; rest != 0; rest &= rest - 1) {
          remove(chunk, Long.numberOfTrailingZeros(rest));
        }
        chunk = next;
      }
    }
  }
}

package io.weft.node.queue;

import io.weft.core.message.Envelope;
import io.weft.core.message.MessageView;
import io.weft.core.message.PropertyNames;
import org.jspecify.annotations.Nullable;

/** Holds messages within the node's memory budget, and reuses their arrays. */
public final class Heap {
  private static final long SPARE_BYTES = 16 << 20;
  private static final long LARGEST_CACHE = 128 << 20;

  /** A queue with less than this is being consumed, so a backlog elsewhere should not stop it. */
  private static final int NEARLY_EMPTY = 64 * 1024;

  private final Spares spares;
  private final MessageView view = new MessageView();
  private final long limit;
  private long used;
  private long staged;
  private long cached;

  /**
   * What is left for the places and timers of waiting messages, which the disk cannot take over.
   */
  private long bookkeeping = Runtime.getRuntime().maxMemory() / 2;

  public Heap(long limit) {
    this.limit = limit;
    spares = new Spares(Math.min(SPARE_BYTES, limit / 4));
  }

  public long limit() {
    return limit;
  }

  /** What counts against the limit. */
  public long waiting() {
    return used - staged;
  }

  /** Whether only queues that are nearly empty may still grow. */
  public boolean isFull() {
    return waiting() >= limit || !canKeepMoreBooks();
  }

  /** Copies a checked message. The caller holds its first reference. */
  public Stored store(byte[] source, int offset, int length) {
    Stored message = spares.take(length);
    System.arraycopy(source, offset, message.bytes, 0, length);
    return admit(message, length);
  }

  /** An array of at least this length, for a large message that is arriving. */
  public byte[] lend(int length) {
    return spares.take(length).bytes;
  }

  /** Like {@link #store}, for a message at the start of an array that {@link #lend} gave. */
  public Stored adopt(byte[] lent, int length) {
    return admit(new Stored(lent), length);
  }

  private Stored admit(Stored message, int length) {
    message.length = length;
    message.references = 1;
    message.cached = false;
    message.group = hint(message, PropertyNames.GROUP_ID) instanceof String id ? id : null;
    used += message.footprint();
    return message;
  }

  public void release(Stored message) {
    if (--message.references == 0) {
      if (message.cached) {
        cached -= message.footprint();
      } else {
        used -= message.footprint();
      }
      if (message.leaving == 0) {
        spares.offer(message);
      }
    }
  }

  /** Housekeeping, about once a second. */
  public void trim() {
    spares.trim();
  }

  void markCached(Stored message) {
    if (!message.cached) {
      message.cached = true;
      used -= message.footprint();
      cached += message.footprint();
    }
  }

  boolean isCacheFull() {
    return cached > Math.min(limit / 4, LARGEST_CACHE);
  }

  /** The message's headers and properties, good until the next call. */
  public MessageView view(Stored message) {
    return view.wrap(message.bytes, 0, message.length);
  }

  /** A property that steers the node, found at no cost on the many messages that have none. */
  public @Nullable Object hint(Stored message, String name) {
    return Envelope.hasHints(message.bytes, 0) ? view(message).property(name) : null;
  }

  /** Counts bytes as uncommitted, which have a limit of their own, and returns the new total. */
  public long stage(long bytes) {
    staged += bytes;
    return staged;
  }

  void chargeBookkeeping(int bytes) {
    bookkeeping -= bytes;
  }

  boolean canKeepMoreBooks() {
    return bookkeeping > 0;
  }

  /**
   * Whether to refuse a message that has just been stored, in spite of its allowance: each of many
   * allowances admits a whole message, however large.
   */
  public boolean isOverrunBefore(Stored message) {
    return used - staged - message.footprint() > limit + limit / 4 + (8 << 20);
  }

  /** Whether producers may add to a queue that holds so many bytes. */
  public boolean hasRoom(long queueBytes) {
    long waiting = waiting();
    return queueBytes < Math.min(NEARLY_EMPTY, limit / 2)
        ? waiting < limit + Math.max(limit / 4, 4 << 20)
        : queueBytes < limit / 2 && waiting < limit;
  }
}

package io.weft.rdma.cm;

import io.weft.rdma.verbs.CompletionQueue;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair's completions, as {@link DeviceCompletions} has sorted them out. The thread that
 * is using the link reads it.
 */
public final class Mailbox {
  /** The low bits of a work request's id are its number within its queue pair. */
  static final int REQUEST_BITS = 8;

  private static final int BYTE = 0xFF;

  private final DeviceCompletions source;
  private final CompletionQueue queue;
  private final long firstId;
  private final ArmedBell armedBell;

  /**
   * Each is a length, a status and a request's number. There is room for every request in flight.
   */
  private final long[] completions;

  private final AtomicInteger delivered = new AtomicInteger();
  private volatile @Nullable IOException failure;
  private int taken;
  private long current;
  private int drainsSeen;

  Mailbox(
      DeviceCompletions source,
      CompletionQueue queue,
      long firstId,
      int requests,
      ArmedBell armedBell) {
    this.source = source;
    this.queue = queue;
    this.firstId = firstId;
    this.armedBell = armedBell;
    completions = new long[Integer.highestOneBit(2 * requests - 1)];
  }

  /** The completion queue for the queue pair. */
  public CompletionQueue queue() {
    return queue;
  }

  /**
   * The id of the queue pair's first work request. Its others, fewer than 256, must follow that.
   */
  public long firstId() {
    return firstId;
  }

  /** Called under the source's lock, on any thread. */
  void deliver(long id, int status, int length) {
    int count = delivered.getPlain();
    completions[count & (completions.length - 1)] =
        ((long) length << Integer.SIZE) | ((status & BYTE) << REQUEST_BITS) | (id & BYTE);
    delivered.set(count + 1);
    armedBell.raise();
  }

  void fail(IOException cause) {
    failure = cause;
    armedBell.raise();
  }

  /**
   * Polls the completion queues, unless that has been done for another since this mailbox last
   * asked. So a thread that serves many links in turn polls once for all of them.
   */
  public void refresh() {
    if (drainsSeen == source.drains()) {
      source.poll();
    }
    drainsSeen = source.drains();
  }

  /** Takes in every completion so far, as a link must before it ends. */
  public void refreshFully() {
    source.drain();
  }

  /**
   * Moves to the next completion, if there is one. Throws if it is a failure, or the queue is
   * broken.
   */
  public boolean next() throws IOException {
    if (taken == delivered.get()) {
      IOException cause = failure;
      if (cause != null) {
        throw cause;
      }
      return false;
    }
    current = completions[taken++ & (completions.length - 1)];
    CompletionQueue.check((int) (current >> REQUEST_BITS) & BYTE);
    return true;
  }

  /** The number of the current completion's request, counted from {@link #firstId}. */
  public int request() {
    return (int) current & BYTE;
  }

  public int length() {
    return (int) (current >> Integer.SIZE);
  }
}

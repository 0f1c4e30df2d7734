package io.weft.rdma.feed;

import io.weft.core.transport.RingView;
import io.weft.core.transport.SealedRecords;
import io.weft.rdma.cm.ResourceScope;
import io.weft.rdma.verbs.MemoryRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A view of a ring in another process's memory. Its Reads land in a circular window. A long run is
 * fetched in several Reads at once, and more are started as the window is emptied.
 */
final class RemoteRing implements RingView {
  /** How many Reads fill the window. */
  private static final int PARTS = 4;

  private final RingReader reader;
  private final ResourceScope scope;
  private final RingDescriptor ring;
  private final MemoryRegion window;
  private final int size;
  private final @Nullable SeriesListener listener;

  /** The log position of the window's first byte. */
  private long origin;

  /**
   * The log positions up to which bytes have been handed out, have arrived, and have been asked
   * for.
   */
  private long consumed;

  private long arrived;
  private long requested;

  /** The end of the latest Read that stopped at the head. */
  private long shortReadEnd;

  /** Whether the bytes that have been asked for are of no use. */
  private boolean isAbandoned;

  private boolean closed;

  RemoteRing(
      RingReader reader,
      ResourceScope scope,
      RingDescriptor ring,
      MemoryRegion window,
      @Nullable SeriesListener listener) {
    this.reader = reader;
    this.scope = scope;
    this.ring = ring;
    this.window = window;
    this.listener = listener;
    size = window.buffer().capacity();
  }

  RingDescriptor ring() {
    return ring;
  }

  MemoryRegion window() {
    return window;
  }

  @Override
  public long head() {
    return listener == null ? 0 : listener.head.get();
  }

  @Override
  public void forgetHead() {
    isAbandoned = true;
    if (listener != null) {
      listener.head.set(0);
    }
  }

  @Override
  public @Nullable SealedRecords takeSealed() {
    return listener == null ? null : listener.sealed.poll();
  }

  @Override
  public boolean hearsNotices() {
    return listener != null && listener.canHear();
  }

  @Override
  public long noticesHeard() {
    return listener == null ? -1 : listener.tally.heard();
  }

  @Override
  public long noticesLost() {
    return listener == null ? 0 : listener.tally.lost();
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    reader.checkOpen();
    if (closed) {
      throw new IOException("the view is closed");
    }
    isAbandoned |= position != consumed;
    if (isAbandoned && isReading()) {
      return 0;
    } else if (isAbandoned || consumed == requested) {
      isAbandoned = false;
      origin = position;
      consumed = position;
      arrived = position;
      requested = position;
      shortReadEnd = position;
    }
    long wanted = position + into.remaining();
    while (consumed < Math.min(arrived, wanted)) {
      int offset = offsetOf(consumed);
      int length = (int) Math.min(Math.min(arrived, wanted) - consumed, size - offset);
      into.put(into.position(), window.buffer(), offset, length).position(into.position() + length);
      consumed += length;
    }
    requestUpTo(wanted);
    return (int) (consumed - position);
  }

  private int offsetOf(long position) {
    return (int) (position - origin) & (size - 1);
  }

  private void requestUpTo(long wanted) throws IOException {
    while (requested < wanted && reader.hasRoom()) {
      int index = (int) requested & (ring.capacity() - 1);
      int offset = offsetOf(requested);
      int whole =
          Math.min(Math.max(1, size / PARTS), Math.min(size - offset, ring.capacity() - index));
      int length = (int) Math.min(whole, wanted - requested);
      // One short Read at a time, or a stream of small messages would take one for each.
      if (requested + length - consumed > size || (length < whole && arrived < shortReadEnd)) {
        break;
      }
      reader.add(this, index, offset, length);
      requested += length;
      shortReadEnd = length < whole ? requested : shortReadEnd;
    }
    reader.post();
  }

  private boolean isReading() {
    return arrived < requested;
  }

  /** Handles the end of this view's oldest Read. */
  void onRead(int length) {
    arrived += length;
    if (closed && !isReading()) {
      reader.onClosingEnded();
      scope.close();
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (isReading()) {
      reader.onClosing();
    } else {
      scope.close();
    }
  }
}
